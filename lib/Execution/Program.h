//===- Program.h - A module made ready to run in this process ---*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_H
#define EXG_EXECUTION_PROGRAM_H

#include "Execution/Array.h"
#include "Transforms/Plan/Report.h"
#include "exg-c/ABI.h"
#include "exg/Pipelines/Pipelines.h"

namespace mlir::exg {

/// The arrays that one entry point takes and gives.
struct Entry {
  /// Says how `inputs` differ from the arguments, if they do. There must be as
  /// many.
  llvm::Error checkInputs(ArrayRef<Array> inputs) const;
  llvm::Expected<std::vector<Array>> createOutputs() const;

  std::string name;
  /// Unlike an array, these may have integers of any width, or indices.
  SmallVector<RankedTensorType> inputTypes, outputTypes;
  /// For each input, whether a call may overwrite it.
  SmallVector<bool> isDonated;
};

/// Entry points that share their variables, which persist from call to call.
///
/// A program is made for the entries that the pipeline options name, or else
/// for the default one. Errors are diagnostics, and leave no program. The
/// context of the module must outlive it.
class Program {
public:
  /// Compiles for the host CPU. The report of `options` is measured, but not
  /// written.
  static std::unique_ptr<Program> compile(OwningOpRef<ModuleOp> module,
                                          const PipelineOptions &options);
  /// Prepares the reference interpreter, which prints each value to `trace`.
  static std::unique_ptr<Program> interpret(OwningOpRef<ModuleOp> module,
                                            const PipelineOptions &options,
                                            raw_ostream *trace = nullptr);
  virtual ~Program() = default;

  /// In the order of the options, repetitions included.
  ArrayRef<Entry> getEntries() const { return entries; }

  ExgStatus run(const Entry &entry, ArrayRef<Array> inputs,
                ArrayRef<Array> outputs);

  /// Returns the memory that holds nothing between calls.
  virtual MutableArrayRef<char> getArena() { return {}; }
  /// Returns the place and cause of the last call's failure.
  virtual StringRef getFailure() const = 0;
  /// Returns null if the program has no memory plan.
  virtual const MemoryReport *getReport() const { return nullptr; }

protected:
  /// Sets `selected` to `options` with the default entry named, and notes the
  /// names.
  LogicalResult selectEntries(ModuleOp module, const PipelineOptions &options,
                              PipelineOptions &selected);
  /// `module` must be imported, and may be bufferized. Fails if it calls a
  /// graph that has no body.
  LogicalResult readSignatures(ModuleOp module);

private:
  virtual ExgStatus call(const Entry &entry, ArrayRef<Array> inputs,
                         ArrayRef<Array> outputs) = 0;

  SmallVector<Entry, 1> entries;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_H
