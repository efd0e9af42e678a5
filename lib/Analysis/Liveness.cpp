//===- Liveness.cpp - When a buffer holds something -----------------------===//

#include "Analysis/Liveness.h"

#include "Analysis/BufferAliases.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;

exg::Liveness::Liveness(Operation *graph) {
  int64_t step = 0;
  graph->walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].start = step++;
    if (stage.isAfterAllRegions())
      spans[op].end = step;
  });
}

/// Whether the regions of `op` are known to run at most once.
static bool runsOnce(Operation *op) {
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  return branch && !branch.hasLoop();
}

exg::LiveRange exg::Liveness::getRange(Value allocation) const {
  SmallVector<Operation *> accesses = getAccesses(allocation);
  if (accesses.empty())
    return spans.at(allocation.getDefiningOp());

  LiveRange range = {INT64_MAX, 0};
  for (Operation *access : accesses) {
    Operation *holder = access;
    for (Operation *inner = access;
         inner->getParentRegion() != allocation.getParentRegion();
         inner = inner->getParentOp())
      if (!runsOnce(inner->getParentOp()))
        holder = inner->getParentOp();
    LiveRange span = spans.at(holder);
    range = {std::min(range.start, span.start), std::max(range.end, span.end)};
  }
  return range;
}
