//===- Program.h - A module made ready to run in this process ---*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_PROGRAM_H
#define EXG_EXECUTION_PROGRAM_PROGRAM_H

#include "Execution/Program/Compilation.h"
#include "exg-c/ABI.h"

namespace mlir::exg {

class CompiledProgram;
class DeviceCalls;

/// Ways to watch a program that runs in this process.
struct WatchOptions : OptionTable<WatchOptions> {
  Option<bool> trace{*this, "trace",
                     Help("On the interpreter, print the value of each op")};
  Option<bool> profile{
      *this, "profile",
      Help("On the CPU, time each kernel; on gpu-sim, count what it does")};
  Option<bool> poison{
      *this, "poison",
      Help("Fill the arena and outputs with garbage before each call, and fail "
           "if it changes an input that is not donated")};
};

/// Entry points that share their variables, which persist from call to call.
///
/// A program is made for the entries that the pipeline options name, or else
/// for the default one. Errors are diagnostics, and leave no program. The
/// context of the module must outlive it.
class Program {
public:
  /// Fails unless `target` names a `Target` or is "interp", and can be watched
  /// in this way.
  static llvm::Error checkOptions(StringRef target, const WatchOptions &watch);

  /// Compiles for this machine, or prepares the reference interpreter. The
  /// report of `options` is measured, but not written.
  static std::unique_ptr<Program>
  create(OwningOpRef<ModuleOp> module, StringRef target,
         const PipelineOptions &options, const WatchOptions &watch = {},
         ContextUse contextUse = ContextUse::Shared);
  virtual ~Program() = default;

  /// In the order of the options, repetitions included.
  ArrayRef<Entry> getEntries() const { return entries; }

  ArrayRef<Variable> getVariables() const { return variables; }

  /// Works out the sizes of a call whose inputs have `shapes`. Fails if the
  /// entry point refuses them. Its capacities are zero.
  ExgStatus measure(const Entry &entry, ArrayRef<ArrayRef<int64_t>> shapes,
                    CallSizes &sizes);

  /// The arrays are dense, and have the elements of the entry or the variable.
  ExgStatus run(const Entry &entry, const CallSizes &sizes,
                ArrayRef<void *> inputs, ArrayRef<void *> outputs) {
    return isPoisoning ? executePoisoned(entry, sizes, inputs, outputs)
                       : execute(entry, sizes, inputs, outputs);
  }
  /// Calls an entry whose sizes depend on data, again and again if it outgrows
  /// a capacity. `sizes` are those that `measure` gives.
  ExgStatus runUntilItFits(const Entry &entry, const CallSizes &sizes,
                           ArrayRef<void *> inputs,
                           std::vector<Array> &results);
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

  /// Records `message` as the failure.
  ExgStatus fail(ExgStatus status, const Twine &message);
  /// Returns the place and cause of the last call's failure.
  StringRef getFailure() const { return context.failure; }
  /// Returns null if the program has no memory plan.
  virtual const MemoryReport *getReport() const { return nullptr; }
  /// Returns null unless the program is profiled.
  const Profile *getProfile() const { return profile.get(); }

  /// Returns null for the interpreter.
  virtual CompiledProgram *getCompiled() { return nullptr; }
  /// Returns null unless the program is for a GPU.
  virtual DeviceCalls *getDeviceCalls() { return nullptr; }

  /// Results that are kept for a caller that cannot own them.
  std::vector<Array> held;

protected:
  /// Runs the sizes graph. `results` are the bytes of the arena, and then the
  /// extents of each output.
  virtual ExgStatus computeSizes(const Entry &entry, ArrayRef<int64_t> extents,
                                 MutableArrayRef<int64_t> results) = 0;
  virtual ExgStatus execute(const Entry &entry, const CallSizes &sizes,
                            ArrayRef<void *> inputs,
                            ArrayRef<void *> outputs) = 0;
  /// Repeats `attempt` with larger capacities until it fits. It may overwrite
  /// those of `inputs` that are donated, which are put back.
  ExgStatus retry(const Entry &entry, const CallSizes &sizes,
                  ArrayRef<void *> inputs,
                  function_ref<ExgStatus(const CallSizes &)> attempt);
  /// Fills the memory that holds nothing between calls with noise.
  virtual void poisonNextCall() {}
  virtual ExgStatus copyOut(const Variable &variable, void *data) = 0;

  std::vector<Entry> entries;
  std::vector<Variable> variables;
  ExgContext context{};
  std::unique_ptr<Profile> profile;
  bool isPoisoning = false;

private:
  friend class Retries;

  ExgStatus measureAt(const Entry &entry, ArrayRef<int64_t> extents,
                      CallSizes &sizes);
  /// The interpreter prints each value to `trace`.
  static std::unique_ptr<Program> interpret(OwningOpRef<ModuleOp> module,
                                            const PipelineOptions &options,
                                            raw_ostream *trace);
  ExgStatus executePoisoned(const Entry &entry, const CallSizes &sizes,
                            ArrayRef<void *> inputs, ArrayRef<void *> outputs);

  /// By entry, the latest attempt at a call whose sizes depend on data.
  llvm::StringMap<CallSizes> latestSizes;
  std::string failureMessage;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_PROGRAM_H
