//===- Profile.h - Where a program's time goes ------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_PROFILE_H
#define EXG_EXECUTION_PROGRAM_PROFILE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/JSON.h"

#include <chrono>
#include <deque>

namespace mlir::exg {

/// Times each kernel and copy of a program that the JIT compiles for the CPU.
/// The code refers to the profile, which must therefore outlive it.
class Profile {
public:
  /// A kernel or a copy. `flops` and `bytes` are those of one run.
  struct Site {
    std::string location, description;
    double flops = 0, bytes = 0;
    int64_t runs = 0;
    std::chrono::steady_clock::duration time{};
  };

  /// Counts the work of each kernel, before `planning` generates its code.
  void countWork(PassManager &planning);
  /// Puts clock readings around the kernels and copies of `planned`.
  void instrument(ModuleOp planned);

  /// Both give the figures for one of `calls`, the slowest site first.
  void print(raw_ostream &os, int64_t calls) const;
  llvm::json::Array toJson(int64_t calls) const;

private:
  SmallVector<const Site *> rankSites() const;

  DenseMap<Operation *, Site> counted;
  std::deque<Site> sites;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_PROFILE_H
