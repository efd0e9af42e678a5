//===- FitMemory.h - The driver behind a memory limit -----------*- C++ -*-===//

#ifndef EXG_PIPELINES_FITMEMORY_H
#define EXG_PIPELINES_FITMEMORY_H

#include "mlir/Pass/PassManager.h"

namespace mlir::exg {

/// The phases that the driver tries out.
struct TrialPhases {
  /// Lay out, Fuse and Schedule, for a scratch budget.
  std::function<void(OpPassManager &, uint64_t scratchBudget)> addFusion;
  /// From there to a plan, without a limit.
  std::function<void(OpPassManager &)> addPlanning;
};

/// Returns a pass that does the work of `phases.addFusion`, in such a way that
/// the arena will fit `limit`. It first gives up the scratch that buys speed,
/// and then recomputes tensors. If nothing fits it leaves the smallest, for the
/// planner to report.
std::unique_ptr<Pass>
createFitMemoryPass(TrialPhases phases, uint64_t scratchBudget, uint64_t limit);

} // namespace mlir::exg

#endif // EXG_PIPELINES_FITMEMORY_H
