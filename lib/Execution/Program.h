//===- Program.h - A module compiled for this process -----------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_H
#define EXG_EXECUTION_PROGRAM_H

#include "Execution/Array.h"
#include "Runtime/ThreadPool.h"
#include "Transforms/Plan/Report.h"
#include "exg/Pipelines/Pipelines.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace mlir::exg {

/// One entry point, with the arena, variables and threads to call it.
class Program {
public:
  /// Lowers `module` in place, for the host CPU, and reports errors as
  /// diagnostics. The context of `module` must outlive the program.
  static std::unique_ptr<Program> compile(ModuleOp module,
                                          const PipelineOptions &options);
  ~Program();

  const MemoryReport &getReport() const { return report; }

  /// Says how `inputs` differ from the entry's arguments, if they do.
  llvm::Error checkInputs(ArrayRef<Array> inputs) const;
  llvm::Expected<std::vector<Array>> createOutputs() const;

  /// Calls the entry point once. Variables keep their values between calls.
  ExgStatus run(ArrayRef<Array> inputs, ArrayRef<Array> outputs);
  /// Returns the place and cause of the last call's failure.
  StringRef getFailure() const { return context.failure; }

private:
  Program();
  void readSignature(ModuleOp planned);
  llvm::Error load(ModuleOp lowered);

  std::string entryName;
  SmallVector<RankedTensorType> inputTypes, outputTypes;
  MemoryReport report;

  std::unique_ptr<ExecutionEngine> engine;
  /// Takes the addresses of the entry's arguments, then that of its result.
  void (*entry)(void **) = nullptr;
  Memory arena, variables;
  ArrayRef<char> constants;
  std::optional<runtime::ThreadPool> pool;
  ExgContext context{};
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_H
