//===- CpuCount.h - How many threads can run at once ------------*- C++ -*-===//

#ifndef EXG_SUPPORT_CPUCOUNT_H
#define EXG_SUPPORT_CPUCOUNT_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::exg {

/// Returns the CPUs that the process may run on, or fewer under a CPU quota.
unsigned countUsableCpus();

/// Returns the tightest quota of the process's control group and those above
/// it, in CPUs, rounded up. `root` is the folder that holds `proc` and `sys`.
std::optional<unsigned> findCpuQuota(llvm::StringRef root);

} // namespace mlir::exg

#endif // EXG_SUPPORT_CPUCOUNT_H
