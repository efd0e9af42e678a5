//===- Profile.h - Where a program's time goes ------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_PROFILE_H
#define EXG_EXECUTION_PROGRAM_PROFILE_H

#include "exg/IR/Ops.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/JSON.h"

namespace mlir::exg {

namespace sim {
struct Counts;
} // namespace sim

/// Watches the kernels of a program that the JIT compiles. The code may refer
/// to the profile, which must therefore outlive it.
class Profile {
public:
  /// Times each kernel and copy on the CPU.
  static std::unique_ptr<Profile> ofTimes();
  /// Has the GPU simulator count what each kernel does.
  static std::unique_ptr<Profile> ofCounts();
  virtual ~Profile() = default;

  /// Takes note of the kernels while these pipelines run.
  virtual void watch(PassManager &planning, PassManager &lowering) = 0;
  /// Is called between the two.
  virtual void instrument(ModuleOp) {}
  /// Returns what the simulator is to fill during calls, or null.
  virtual sim::Counts *getCounts() { return nullptr; }

  /// Both give the figures for one of `calls`, the costliest kernel first. The
  /// object has the keys that they add to a report.
  virtual void print(raw_ostream &os, int64_t calls) const = 0;
  virtual llvm::json::Object toJson(int64_t calls) const = 0;

protected:
  /// Returns the loops of `kernel`, in value form, as in "8x16 over 32".
  static std::string describe(KernelOp kernel);
  /// Makes `pipeline` call `visit` with the op that the pass `name` is about to
  /// run on.
  static void visitBefore(PassManager &pipeline, StringRef name,
                          std::function<void(Operation *)> visit);
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_PROFILE_H
