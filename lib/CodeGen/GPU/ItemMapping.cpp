//===- ItemMapping.cpp - Deciding which thread computes what --------------===//
//
// Neighbouring threads should load neighbouring elements. If those lie along
// the reduction, as in the sum of a row, neighbours share the steps of one
// item. Otherwise they take neighbouring items, and share a reduction only
// where there are too few items to keep the GPU busy. If even that leaves most
// multiprocessors idle, several blocks share it. Sharing needs a reduction with
// one associative op.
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
  Mapper(const KernelWork &work, const std::optional<Grid> &grid);

  ItemMapping run(Alignments &alignments);
  ItemMapping runForParts(int64_t parts);

private:
  int64_t chooseLanes(int64_t extent) const;
  void shareAlongReduction(unsigned dim, int64_t alignedLanes);
  void shareAcrossItems();
  void chooseGrid();
  void shareAmongBlocks();

  const KernelWork &work;
  std::optional<Grid> fixedGrid;
  /// The threads that keep the machine, or the given grid, busy.
  int64_t wantedThreads;
  int64_t results;
  ItemMapping mapping{};
};
} // namespace

Mapper::Mapper(const KernelWork &work, const std::optional<Grid> &grid)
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

void Mapper::shareAlongReduction(unsigned dim, int64_t alignedLanes) {
  mapping.stepLanes =
      work.space.isOpen(dim)
          ? 1
          : chooseLanes(std::gcd(work.space.extents[dim], alignedLanes));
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
    mapping.itemsPerBlock = mapping.getItemsPerPass();
    mapping.grid =
        Grid::cover(mapping.exactItems.ceilDiv(mapping.itemsPerBlock));
    return;
  }
  mapping.itemsPerBlock = llvm::alignTo(
      llvm::divideCeil(mapping.items, kMaxBlocks), mapping.getItemsPerPass());
  mapping.grid.blocks = llvm::divideCeil(mapping.items, mapping.itemsPerBlock);
}

void Mapper::shareAmongBlocks() {
  constexpr int64_t kMinStepsEach = 16, kMaxUnboundedParts = 64;
  int64_t blocks = std::max<int64_t>(
      1, llvm::divideCeil(estimate(mapping.exactItems, Assume::Small),
                          mapping.itemsPerBlock));
  int64_t wanted = kEnoughBlocks / blocks,
          span = mapping.sharers * kMinStepsEach;
  // A reduction without a bound is usually short, so only a lone block is
  // helped.
  std::optional<int64_t> steps = findGreatest(mapping.exactSteps);
  int64_t useful = steps                      ? *steps / span
                   : mapping.grid.blocks == 1 ? kMaxUnboundedParts
                                              : 1;
  if (blocks >= kMultiprocessors || useful < 2 ||
      !followsFromSizes(mapping.exactItems))
    return;
  mapping.parts = std::min(wanted, useful);
  mapping.grid = {std::min(mapping.grid.blocks, kMultiprocessors) *
                      mapping.parts,
                  mapping.grid.threads};
}

ItemMapping Mapper::runForParts(int64_t parts) {
  mapping.exactItems = multiplyAll(
      ArrayRef(work.space.exactExtents).take_front(work.space.numParallelDims));
  mapping.exactSteps = mapping.steps = parts;
  shareAcrossItems();
  chooseGrid();
  return mapping;
}

ItemMapping Mapper::run(Alignments &alignments) {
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
    shareAlongReduction(*reduced, alignments.countLanes(work, *reduced));
  } else if (parallel) {
    int64_t share = std::gcd(fixedGrid ? results / fixedGrid->blocks : results,
                             alignments.countLanes(work, *parallel));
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
  if (canShare && !fixedGrid)
    shareAmongBlocks();
  return mapping;
}

ItemMapping ItemMapping::choose(const KernelWork &work, Alignments &alignments,
                                const std::optional<Grid> &grid) {
  return Mapper(work, grid).run(alignments);
}

ItemMapping ItemMapping::chooseForParts(const KernelWork &work, int64_t parts) {
  return Mapper(work, std::nullopt).runForParts(parts);
}
