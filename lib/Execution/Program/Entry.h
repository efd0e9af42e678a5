//===- Entry.h - What an entry point takes and gives ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_ENTRY_H
#define EXG_EXECUTION_PROGRAM_ENTRY_H

#include "Execution/Program/Array.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

struct Entry {
  /// Says how `inputs` differ from the arguments, if they do. There must be as
  /// many.
  llvm::Error checkInputs(ArrayRef<Array> inputs) const;
  llvm::Expected<std::vector<Array>> createOutputs() const;

  std::string name;
  /// Unlike an array, these may have integers of any width, or indices.
  SmallVector<RankedTensorType> inputTypes, outputTypes;
  /// The name that is the location of each input, or else nothing.
  SmallVector<std::string, 0> inputNames;
  /// From the inputs to the outputs.
  FunctionType type;
  /// For each input, whether a call may overwrite it.
  SmallVector<bool> isDonated;
  /// These are known once there is a plan.
  int64_t arenaBytes = 0;
  SmallVector<std::string, 0> writtenVariables;
};

struct Variable {
  std::string name;
  RankedTensorType type;
  /// In the variables of compiled code.
  int64_t offset = 0;
};

/// Returns the public functions and graphs that have a body.
SmallVector<std::string> findAllEntries(ModuleOp module);

/// Sets `selected` to `options` with the default entry named.
LogicalResult selectEntries(ModuleOp module, const PipelineOptions &options,
                            PipelineOptions &selected);

/// Returns the entries that `selected` names. `module` must be imported, and
/// may be bufferized.
std::vector<Entry> readEntries(ModuleOp module,
                               const PipelineOptions &selected);

/// The same goes for `module` here.
std::vector<Variable> readVariables(ModuleOp module);

/// Fails if `module` calls a graph that has no body.
LogicalResult checkSelfContained(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_ENTRY_H
