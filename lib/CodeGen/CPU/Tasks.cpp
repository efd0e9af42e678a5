//===- Tasks.cpp - Sharing a kernel among threads -------------------------===//
//
// Threads share the tiles of one parallel axis: the outermost that divides
// evenly enough. A kernel gets only as many tasks as its work pays for.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tasks.h"

#include "Analysis/Estimates.h"
#include "IR/Sizes.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

/// A kernel waits either for its instructions or for the outer caches.
static double estimateCycles(const Tiling &tiling, const KernelWork &work) {
  constexpr double kInstructionsPerCycle = 4, kBytesPerCycle = 32;
  llvm::SmallMapVector<Value, double, 4> bytes;
  for (const TensorAccess &access : work.memoryAccesses)
    bytes[access.tensor] =
        std::min<double>(estimateBytes(access.tensor),
                         work.countTrips(access) * work.widestElementBytes);
  return std::max(work.countInstructions() / kInstructionsPerCycle /
                      (work.isVectorizable ? tiling.registerLanes : 1),
                  llvm::sum_of(llvm::make_second_range(bytes)) /
                      kBytesPerCycle);
}

/// An inner axis must be this much better to make up for its worse locality.
static constexpr double kInnerAxisMargin = 1.1;
/// Below this, handing a task to another core costs more than it saves.
static constexpr double kMinCyclesPerTask = 2000;
/// With tasks to spare, a core that is slowed down leaves some to the others.
static constexpr double kMinCyclesPerSpareTask = 50000;
static constexpr int64_t kMaxTasksPerThread = 16;

/// Each call counts its own tasks. An open axis may be much shorter than is
/// typical, so a static one with enough tiles is the safer to share.
static void shareOpenWork(Tiling &tiling, const KernelWork &work,
                          const TargetDescription &target) {
  const KernelSpace &space = work.space;
  constexpr int64_t kDoubt = 4;
  double best = 0;
  for (auto [position, axis] : llvm::enumerate(tiling.axes)) {
    double tiles = 1.0 * axis.countTiles() / (axis.openExtent ? kDoubt : 1);
    double speedup = tiles / std::ceil(tiles / target.threads);
    if ((axis.openExtent || tiles > 1) && speedup > best * kInnerAxisMargin) {
      best = speedup;
      tiling.sharedAxis = position;
    }
  }
  if (best == 0 || target.threads == 1)
    return;

  auto all = llvm::to_vector(llvm::seq<unsigned>(space.extents.size()));
  double cyclesPerTrip = estimateCycles(tiling, work) /
                         std::max(llvm::product_of(space.extents, 1.0), 1.0);
  auto countShares = [&](double cycles, int64_t most) {
    auto trips = static_cast<int64_t>(
        std::min<double>(cycles / cyclesPerTrip, kMaxBufferBytes));
    return Extent::min(Extent::max(space.countTrips(all).floorDiv(trips), 1),
                       most);
  };
  tiling.tasks =
      countShares(kMinCyclesPerTask, target.threads) *
      countShares(kMinCyclesPerSpareTask * target.threads, kMaxTasksPerThread);
}

/// Returns the axes from the outermost on, after the one that `tiling`
/// suggests.
static SmallVector<unsigned> listAxesToShare(const Tiling &tiling) {
  auto positions = llvm::to_vector(llvm::seq<unsigned>(tiling.axes.size()));
  llvm::stable_sort(positions, [&](unsigned a, unsigned b) {
    return a == tiling.sharedAxis && b != tiling.sharedAxis;
  });
  return positions;
}

void exg::shareAmongThreads(Tiling &tiling, const KernelWork &work,
                            const TargetDescription &target) {
  if (work.space.isOpen())
    return shareOpenWork(tiling, work, target);
  double cycles = estimateCycles(tiling, work);
  int64_t threads =
      std::min<double>(target.threads, cycles / kMinCyclesPerTask);
  if (threads < 2)
    return;
  int64_t tasksPerThread = std::clamp<double>(
      cycles / kMinCyclesPerSpareTask / threads, 1, kMaxTasksPerThread);
  double bestSpeedup = 1;
  for (unsigned position : listAxesToShare(tiling)) {
    const Axis &axis = tiling.axes[position];
    int64_t tiles = axis.countTiles();
    if (tiles < 2)
      continue;
    double speedup =
        static_cast<double>(work.space.countTrips(axis.dims).getStatic()) /
        (llvm::divideCeil(tiles, threads) * axis.runs.front().width);
    if (speedup > bestSpeedup * kInnerAxisMargin) {
      bestSpeedup = speedup;
      tiling.tasks = std::min(tiles, threads * tasksPerThread);
      tiling.sharedAxis = position;
    }
  }
}

void exg::shareRowsAmongThreads(Tiling &tiling, const KernelSpace &space,
                                const TargetDescription &target) {
  tiling.sharedAxis = *tiling.findRowAxis(space);
  // A thread finds its rows of the last trip in its cache only if it is given
  // the same task.
  tiling.tasks = Extent::min(tiling.tasks, target.threads);
}
