//===- CompiledProgram.h - A program as machine code ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_COMPILEDPROGRAM_H
#define EXG_EXECUTION_JIT_COMPILEDPROGRAM_H

#include "Execution/Program/Program.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/AsmState.h"

namespace mlir::exg {

/// Holds the code. A target adds the memory and the context.
class CompiledProgram : public Program {
public:
  llvm::Error load(ModuleOp lowered, const Compilation &compilation);

  ExgStatus execute(const Entry &entry, const CallSizes &sizes,
                    ArrayRef<void *> inputs, ArrayRef<void *> outputs) final;
  ExgStatus write(const Variable &variable, const void *data) final;
  ExgStatus resetVariables() final;
  ExgStatus checkVariables() final;
  const MemoryReport *getReport() const override { return &report; }

protected:
  /// Defines what the code calls, before any of it is looked up.
  virtual void defineSymbols(ExecutionEngine &) {}
  /// `constants` live as long as the program.
  virtual llvm::Error prepare(const Compilation &compilation,
                              ArrayRef<char> constants,
                              ArrayRef<char> initialVariables) = 0;
  virtual ExgStatus call(const Entry &entry, const CallSizes &sizes,
                         ArrayRef<void *> inputs, ArrayRef<void *> outputs) = 0;
  /// Copy from and to the storage of the variables.
  virtual ExgStatus readState(int64_t offset, void *data, int64_t bytes) = 0;
  virtual ExgStatus writeState(int64_t offset, const void *data,
                               int64_t bytes) = 0;

  /// Makes the call `run`, unless variables are spoiled, and takes note of it.
  ExgStatus guardCall(const Entry &entry, const CallSizes &sizes,
                      function_ref<ExgStatus()> run);
  /// `buffers` are the arena, variables, constants, inputs and outputs.
  ExgStatus invoke(const Entry &entry, ArrayRef<int64_t> extents,
                   ArrayRef<const void *> buffers);

  std::unique_ptr<ExecutionEngine> engine;

private:
  ExgStatus computeSizes(const Entry &entry, ArrayRef<int64_t> extents,
                         MutableArrayRef<int64_t> results) final;
  ExgStatus copyOut(const Variable &variable, void *data) final;
  /// Calls `copy` with the offset in the state, that in the value, and the
  /// bytes of each run of `variable`, until one fails.
  ExgStatus copyRuns(const Variable &variable,
                     function_ref<ExgStatus(int64_t, int64_t, int64_t)> copy);
  void keepInitialState(ArrayRef<char> state);
  void noteUnfinishedCall();

  MemoryReport report;
  AsmResourceBlob constantsBlob;
  /// Each takes the addresses of the entry's arguments, then that of its
  /// result.
  llvm::StringMap<void (*)(void **)> functions, sizesFunctions;

  /// For each variable, unless it starts as zeros.
  std::vector<std::vector<char>> initialValues;
  uint64_t seal = 0;
  std::optional<int64_t> sealOffset;
  /// Its call has failed, or was under way when this process was forked.
  const Entry *unfinished = nullptr;
  SetVector<StringRef> spoiled;
};

std::unique_ptr<CompiledProgram> createCpuProgram();
std::unique_ptr<CompiledProgram> createGpuProgram();

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_COMPILEDPROGRAM_H
