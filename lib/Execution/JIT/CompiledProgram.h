//===- CompiledProgram.h - A program as machine code ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_COMPILEDPROGRAM_H
#define EXG_EXECUTION_JIT_COMPILEDPROGRAM_H

#include "Execution/JIT/Executable.h"
#include "Execution/Program/Program.h"

namespace mlir::exg {

/// Calls an executable. A target adds the memory and the context.
class CompiledProgram : public Program {
public:
  /// Returns a program whose variables have their initial values.
  static llvm::Expected<std::unique_ptr<CompiledProgram>>
  start(std::shared_ptr<const Executable> executable);
  /// The same, with the code and constants of this one, which may be in a call.
  llvm::Expected<std::unique_ptr<CompiledProgram>> startSibling() const;

  const Executable &getExecutable() const { return *executable; }
  /// Fails if the code is tied to this very program.
  llvm::Error checkShareable() const;

  /// What lies beyond the length of a variable that grows is given as zeros.
  ExgStatus readAll(VariableValues &values);
  ExgStatus writeAll(const VariableValues &values);

  ExgStatus execute(const Entry &entry, const CallSizes &sizes,
                    ArrayRef<void *> inputs, ArrayRef<void *> outputs) final;
  ExgStatus write(const Variable &variable, const void *data) final;
  ExgStatus resetVariables() final {
    return writeAll(executable->initialValues);
  }
  ExgStatus checkVariables() final;
  const MemoryReport *getReport() const final { return &report; }
  CompiledProgram *getCompiled() final { return this; }

protected:
  /// Returns a program of this target with only what siblings share.
  virtual std::unique_ptr<CompiledProgram> createSibling() const = 0;
  /// Gets all that calls need, and an arena of at least `arenaBytes`.
  virtual llvm::Error prepare(int64_t arenaBytes) = 0;
  virtual ExgStatus call(const Entry &entry, const CallSizes &sizes,
                         ArrayRef<void *> inputs, ArrayRef<void *> outputs) = 0;
  /// Fails if the constants that calls read are no longer the program's.
  virtual ExgStatus checkConstants() { return ExgStatusValid; }
  /// These act on the storage of the variables.
  virtual ExgStatus clearState(int64_t bytes) = 0;
  virtual ExgStatus readState(int64_t offset, void *data, int64_t bytes) = 0;
  virtual ExgStatus writeState(int64_t offset, const void *data,
                               int64_t bytes) = 0;

  /// Makes the call `run`, unless variables are spoiled, and takes note of it.
  ExgStatus guardCall(const Entry &entry, const CallSizes &sizes,
                      function_ref<ExgStatus()> run);
  /// `buffers` are the arena, variables, constants, inputs and outputs.
  ExgStatus invoke(const Entry &entry, ArrayRef<int64_t> extents,
                   ArrayRef<const void *> buffers);

private:
  llvm::Error attach(std::shared_ptr<const Executable> shared);
  ExgStatus computeSizes(const Entry &entry, ArrayRef<int64_t> extents,
                         MutableArrayRef<int64_t> results) final;
  ExgStatus copyOut(const Variable &variable, void *data) final;
  ExgStatus copyIn(const Variable &variable, const void *data);
  /// Calls `copy` with the offset in the state, that in the value, and the
  /// bytes of each run of `variable`, until one fails.
  ExgStatus copyRuns(const Variable &variable,
                     function_ref<ExgStatus(int64_t, int64_t, int64_t)> copy);
  std::optional<int64_t> getSealOffset() const;
  /// Lets calls through again, unless variables are spoiled.
  ExgStatus seal();
  void noteUnfinishedCall();

  std::shared_ptr<const Executable> executable;
  MemoryReport report;
  /// Its call has failed, or was under way when this process was forked.
  const Entry *unfinished = nullptr;
  SetVector<StringRef> spoiled;
};

std::unique_ptr<CompiledProgram> createCpuProgram();
std::unique_ptr<CompiledProgram> createGpuProgram();

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_COMPILEDPROGRAM_H
