//===- ItemMapping.cpp - Deciding which thread computes what --------------===//
//
// Neighbouring threads should load neighbouring elements. If those lie along
// the reduction, as in the sum of a row, neighbours share the steps of one
// item. Otherwise they take neighbouring items, and share a reduction only
// where there are too few items to keep the GPU busy. Sharing needs a reduction
// with one associative op.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/ItemMapping.h"

#include "Analysis/Estimates.h"
#include "Analysis/Sums.h"
#include "CodeGen/GPU/Machine.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

static int64_t roundDown(int64_t count) {
  return llvm::bit_floor<uint64_t>(std::max<int64_t>(count, 1));
}
static int64_t roundUp(int64_t count) {
  return llvm::bit_ceil<uint64_t>(count);
}

/// Returns the last of the dimensions [begin, end) that has several trips.
static std::optional<unsigned> findLastDim(const KernelSpace &space,
                                           unsigned begin, unsigned end) {
  for (unsigned dim : llvm::reverse(llvm::seq(begin, end)))
    if (space.extents[dim] > 1)
      return dim;
  return std::nullopt;
}

/// Counts the traffic of the reduction's loads if neighbouring threads are
/// neighbours along `dim`. A lone element takes a whole sector.
static int64_t estimateTraffic(const KernelWork &work, unsigned dim) {
  int64_t traffic = 0;
  for (const TensorAccess &access : work.memoryAccesses)
    if (access.map.getNumDims() == work.space.extents.size())
      traffic += std::min(std::abs(getStride(access, dim)), kSectorElements);
  return traffic;
}

namespace {
class Mapper {
public:
  Mapper(const KernelWork &work, std::optional<Grid> grid);

  ItemMapping run();

private:
  int64_t chooseLanes(int64_t extent) const;
  void shareAlongReduction(unsigned dim);
  void shareAcrossItems();
  void chooseGrid();

  const KernelWork &work;
  std::optional<Grid> fixedGrid;
  /// The threads that keep the machine, or the given grid, busy.
  int64_t wantedThreads;
  int64_t results;
  ItemMapping mapping{};
};
} // namespace

Mapper::Mapper(const KernelWork &work, std::optional<Grid> grid)
    : work(work), fixedGrid(grid) {
  ArrayRef<int64_t> extents = work.space.extents;
  mapping.grid = grid.value_or(Grid{0, kBlockThreads});
  wantedThreads =
      mapping.grid.threads * (grid ? grid->blocks : 2 * kMultiprocessors);
  results = llvm::product_of(extents.take_front(work.space.numParallelDims));
  mapping.items = results;
  mapping.steps =
      llvm::product_of(extents.drop_front(work.space.numParallelDims));
}

/// Returns the widest vector that divides `extent` and idles no thread.
int64_t Mapper::chooseLanes(int64_t extent) const {
  if (!work.isVectorizable)
    return 1;
  // More lanes of narrow elements cost registers and gain little.
  constexpr int64_t kMaxLanes = 8;
  double perThread = 1.0 * results * mapping.steps / wantedThreads;
  int64_t widest = std::min(kMaxLanes, kVectorBytes / work.widestElementBytes);
  return std::gcd(extent, roundDown(std::min<double>(widest, perThread)));
}

void Mapper::shareAlongReduction(unsigned dim) {
  mapping.stepLanes =
      work.space.isOpen(dim) ? 1 : chooseLanes(work.space.extents[dim]);
  mapping.steps /= mapping.stepLanes;
  // A warp at least, so that its loads are coalesced.
  int64_t wanted =
      std::max(kWarpSize, roundDown(wantedThreads / mapping.items));
  mapping.sharers =
      std::min({wanted, roundUp(mapping.steps), mapping.grid.threads});
}

void Mapper::shareAcrossItems() {
  constexpr int64_t kMinNeighbours = 8, kMinStepsEach = 4;
  int64_t neighbours = std::min(kMinNeighbours, roundUp(mapping.items));
  mapping.sharers = std::min({roundDown(wantedThreads / mapping.items),
                              roundDown(mapping.steps / kMinStepsEach),
                              mapping.grid.threads / neighbours});
  mapping.sharerStride = mapping.getItemsPerPass();
}

void Mapper::chooseGrid() {
  constexpr int64_t kMaxBlocks = int64_t{1} << 20;
  if (fixedGrid) {
    mapping.itemsPerBlock = mapping.items / fixedGrid->blocks;
    return;
  }
  if (!mapping.exactItems.getConstant()) {
    constexpr int64_t kBlocksPerMultiprocessor = 4;
    mapping.itemsPerBlock = mapping.getItemsPerPass();
    mapping.grid.blocks = std::clamp<int64_t>(
        llvm::divideCeil(estimate(mapping.exactItems, Assume::Large),
                         mapping.itemsPerBlock),
        1, kBlocksPerMultiprocessor * kMultiprocessors);
    return;
  }
  mapping.itemsPerBlock = llvm::alignTo(
      llvm::divideCeil(mapping.items, kMaxBlocks), mapping.getItemsPerPass());
  mapping.grid.blocks = llvm::divideCeil(mapping.items, mapping.itemsPerBlock);
}

ItemMapping Mapper::run() {
  const KernelSpace &space = work.space;
  if (results == 0) {
    mapping.grid.blocks = 1;
    return mapping;
  }
  std::optional<unsigned> parallel =
      findLastDim(space, 0, space.numParallelDims);
  std::optional<unsigned> reduced =
      findLastDim(space, space.numParallelDims, space.extents.size());
  bool canShare =
      reduced && mapping.steps != 0 && findAssociativeCombiner(space.reduction);

  if (canShare && (!parallel || estimateTraffic(work, *reduced) <
                                    estimateTraffic(work, *parallel))) {
    shareAlongReduction(*reduced);
  } else if (parallel) {
    int64_t share = fixedGrid ? results / fixedGrid->blocks : results;
    mapping.lanes =
        space.isOpen(*parallel)
            ? 1
            : chooseLanes(std::gcd(space.extents[*parallel], share));
    mapping.items /= mapping.lanes;
    if (canShare)
      shareAcrossItems();
  }
  ArrayRef<Extent> exact = space.exactExtents;
  mapping.exactItems = multiplyAll(exact.take_front(space.numParallelDims))
                           .floorDiv(mapping.lanes);
  mapping.exactSteps = multiplyAll(exact.drop_front(space.numParallelDims))
                           .floorDiv(mapping.stepLanes);
  chooseGrid();
  return mapping;
}

ItemMapping ItemMapping::choose(const KernelWork &work,
                                std::optional<Grid> grid) {
  return Mapper(work, grid).run();
}
