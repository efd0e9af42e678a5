//===- Program.h - A module made ready to run in this process ---*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_PROGRAM_H
#define EXG_EXECUTION_PROGRAM_PROGRAM_H

#include "Execution/Program/Compilation.h"
#include "exg-c/ABI.h"

namespace mlir::exg {

/// Entry points that share their variables, which persist from call to call.
///
/// A program is made for the entries that the pipeline options name, or else
/// for the default one. Errors are diagnostics, and leave no program. The
/// context of the module must outlive it.
class Program {
public:
  /// Fails unless `name` is that of a `Target`, or "interp".
  static llvm::Error checkTarget(StringRef name);

  /// Compiles for this machine. The report of `options` is measured, but not
  /// written.
  static std::unique_ptr<Program> compile(OwningOpRef<ModuleOp> module,
                                          const PipelineOptions &options,
                                          Target target, ContextUse contextUse,
                                          Profile *profile = nullptr);
  /// Prepares the reference interpreter, which prints each value to `trace`.
  static std::unique_ptr<Program> interpret(OwningOpRef<ModuleOp> module,
                                            const PipelineOptions &options,
                                            raw_ostream *trace = nullptr);
  /// Does either to a copy of `module`, given the name of a target and the text
  /// of the options. Any `entries` replace theirs.
  static std::unique_ptr<Program> create(ModuleOp module, StringRef target,
                                         StringRef options,
                                         ArrayRef<std::string> entries = {});
  virtual ~Program() = default;

  /// In the order of the options, repetitions included.
  ArrayRef<Entry> getEntries() const { return entries; }

  ArrayRef<Variable> getVariables() const { return variables; }

  /// The arrays are dense, and have the types of the entry or the variable.
  virtual ExgStatus run(const Entry &entry, ArrayRef<void *> inputs,
                        ArrayRef<void *> outputs) = 0;
  ExgStatus read(const Variable &variable, void *data);
  virtual ExgStatus write(const Variable &variable, const void *data) = 0;

  /// Gives all variables their initial values.
  virtual ExgStatus resetVariables() = 0;
  /// Fails while a variable is *spoiled*: a failed call may have written part
  /// of it, and it has not been set since. `run` then fails too.
  virtual ExgStatus checkVariables() { return ExgStatusValid; }

  /// Sets what later calls ask whether to stop, as in an `ExgContext`.
  void setCancellation(int32_t (*isCancelled)(void *), void *cancelData) {
    context.isCancelled = isCancelled;
    context.cancelData = cancelData;
  }

  /// Fills the memory that holds nothing between calls with noise.
  virtual void poisonNextCall() {}
  /// Returns the place and cause of the last call's failure.
  StringRef getFailure() const { return context.failure; }
  /// Returns null if the program has no memory plan.
  virtual const MemoryReport *getReport() const { return nullptr; }

protected:
  virtual ExgStatus copyOut(const Variable &variable, void *data) = 0;

  /// Records `message` as the failure.
  ExgStatus fail(ExgStatus status, const Twine &message);

  std::vector<Entry> entries;
  std::vector<Variable> variables;
  ExgContext context{};

private:
  std::string failureMessage;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_PROGRAM_H
