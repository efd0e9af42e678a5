//===- CompiledProgram.h - A program as machine code ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_COMPILEDPROGRAM_H
#define EXG_EXECUTION_COMPILEDPROGRAM_H

#include "Execution/Program.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/AsmState.h"

namespace mlir::exg {

/// Holds the code. A target adds the memory and the context.
class CompiledProgram : public Program {
public:
  llvm::Error load(ModuleOp lowered, const Compilation &compilation);

  StringRef getFailure() const override { return context.failure; }
  const MemoryReport *getReport() const override { return &report; }

protected:
  /// Defines what the code calls, before any of it is looked up.
  virtual void defineSymbols(ExecutionEngine &) {}
  /// `constants` live as long as the program.
  virtual llvm::Error prepare(const Compilation &compilation,
                              ArrayRef<char> constants,
                              ArrayRef<char> initialVariables) = 0;

  /// `buffers` are the arena, variables, constants, inputs and outputs.
  ExgStatus invoke(const Entry &entry, ArrayRef<const void *> buffers);

  std::unique_ptr<ExecutionEngine> engine;
  ExgContext context{};

private:
  MemoryReport report;
  AsmResourceBlob constantsBlob;
  /// Each takes the addresses of the entry's arguments, then that of its
  /// result.
  llvm::StringMap<void (*)(void **)> functions;
};

std::unique_ptr<CompiledProgram> createCpuProgram();
std::unique_ptr<CompiledProgram> createGpuProgram();

} // namespace mlir::exg

#endif // EXG_EXECUTION_COMPILEDPROGRAM_H
