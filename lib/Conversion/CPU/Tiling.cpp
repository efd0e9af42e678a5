//===- Tiling.cpp - Deciding how the loops of a kernel run ----------------===//

#include "Conversion/CPU/Tiling.h"

#include "Analysis/Contraction.h"
#include "Analysis/Indexing.h"
#include "Conversion/Elements/KernelWork.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class Tiler {
public:
  Tiler(KernelOp kernel, const KernelSpace &space, TargetAttr target)
      : space(space), target(target), work(kernel, space),
        registerLanes(target.getVectorBytes() / work.widestElementBytes) {}

  Tiling run();

private:
  bool tileContraction(Tiling &tiling) const;
  void tileByStrides(Tiling &tiling) const;
  void shareAmongThreads(Tiling &tiling) const;

  std::optional<unsigned> chooseLaneDim() const;
  double estimateMemoryCost(unsigned laneDim) const;
  double estimateCycles() const;

  Axis makeAxis(Axis::Role role, ArrayRef<unsigned> dims, int64_t width) const;
  /// Appends a plain loop for each parallel dimension outside `tiled`.
  void addOuterAxes(Tiling &tiling, ArrayRef<unsigned> tiled) const;

  const KernelSpace &space;
  TargetAttr target;
  KernelWork work;
  /// The elements of the widest type that one register holds.
  int64_t registerLanes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

Axis Tiler::makeAxis(Axis::Role role, ArrayRef<unsigned> dims,
                     int64_t width) const {
  Axis axis{role, llvm::to_vector(dims), {}};
  int64_t extent = 1;
  for (unsigned dim : dims)
    extent *= space.extents[dim];
  for (int64_t start = 0; start < extent;) {
    width = std::min(width, extent - start);
    // LLVM keeps a vector of several registers whole only at a power of two.
    if (role == Axis::Role::Lanes && width > registerLanes)
      width = llvm::bit_floor<uint64_t>(width);
    int64_t count = (extent - start) / width;
    axis.runs.push_back({start, width, count});
    start += width * count;
  }
  return axis;
}

void Tiler::addOuterAxes(Tiling &tiling, ArrayRef<unsigned> tiled) const {
  for (unsigned dim : llvm::seq(space.numParallelDims))
    if (space.extents[dim] != 1 && !llvm::is_contained(tiled, dim))
      tiling.axes.push_back(makeAxis(Axis::Role::Single, dim, 1));
}

//===----------------------------------------------------------------------===//
// Matrix products and convolutions
//===----------------------------------------------------------------------===//

bool Tiler::tileContraction(Tiling &tiling) const {
  linalg::GenericOp op = space.reduction;
  if (!op || !work.isVectorizable || !selectsDims(space.reductionAccess))
    return false;
  std::optional<Contraction> contraction = Contraction::find(op, target);
  if (!contraction || !contraction->hasContiguousColumns())
    return false;

  AffineMap loops = LoopNest::get(op)->getLoopsAt(space.reductionAccess);
  SmallVector<unsigned> dims;
  for (unsigned loop : llvm::concat<unsigned>(
           contraction->rowLoops, MutableArrayRef(contraction->columnLoop))) {
    auto dim = dyn_cast<AffineDimExpr>(loops.getResult(loop));
    if (!dim)
      return false;
    dims.push_back(dim.getPosition());
  }
  addOuterAxes(tiling, dims);
  Axis rows = makeAxis(Axis::Role::Rows, ArrayRef(dims).drop_back(),
                       contraction->tile.rows);
  Axis columns =
      makeAxis(Axis::Role::Lanes, dims.back(), contraction->tile.columns);

  // The inner loop reads its operand again and again, so it takes the smaller.
  int64_t weightBytes = 0, dataBytes = 0;
  for (OpOperand *input : op.getDpsInputOperands())
    if (isa<ShapedType>(input->get().getType()))
      (input == contraction->weights ? weightBytes : dataBytes) +=
          getByteSize(input->get().getType());
  if (weightBytes <= dataBytes)
    tiling.axes.append({rows, columns});
  else
    tiling.axes.append({columns, rows});
  return true;
}

//===----------------------------------------------------------------------===//
// Other kernels
//===----------------------------------------------------------------------===//

/// Counts the memory instructions if the vectors lie along `laneDim`.
double Tiler::estimateMemoryCost(unsigned laneDim) const {
  double lanes = std::min(space.extents[laneDim], registerLanes);
  double cost = 0;
  for (const TensorAccess &access : work.memoryAccesses) {
    bool isVector = laneDim < access.map.getNumDims() &&
                    llvm::is_contained({0, 1}, getStride(access, laneDim));
    cost += work.countTrips(access) / (isVector ? lanes : 1);
  }
  // Each result then ends in a sum across the lanes.
  if (space.isReductionDim(laneDim))
    cost += work.countTrips(work.memoryAccesses.back()) * std::log2(lanes) * 2;
  return cost;
}

std::optional<unsigned> Tiler::chooseLaneDim() const {
  if (!work.isVectorizable || llvm::is_contained(space.extents, 0))
    return std::nullopt;
  bool canReorder = space.reduction && findAssociativeCombiner(space.reduction);
  std::optional<unsigned> best;
  for (auto [dim, extent] : llvm::enumerate(space.extents))
    if (extent > 1 && (canReorder || !space.isReductionDim(dim)) &&
        (!best || estimateMemoryCost(dim) <= estimateMemoryCost(*best)))
      best = dim;
  return best;
}

void Tiler::tileByStrides(Tiling &tiling) const {
  std::optional<unsigned> dim = chooseLaneDim();
  if (!dim)
    return addOuterAxes(tiling, {});
  // A reduction needs several independent accumulators to hide its latency.
  int64_t registers = space.reduction ? 4 : 2;
  Axis lanes = makeAxis(Axis::Role::Lanes, *dim, registers * registerLanes);
  addOuterAxes(tiling, *dim);
  if (space.isReductionDim(*dim)) {
    tiling.reductionLanes = lanes;
    return;
  }
  int64_t rows = registers * registerLanes /
                 std::max(lanes.runs.front().width, registerLanes);
  if (space.reduction && !tiling.axes.empty())
    tiling.axes.back() =
        makeAxis(Axis::Role::Rows, tiling.axes.back().dims, rows);
  tiling.axes.push_back(lanes);
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

double Tiler::estimateCycles() const {
  constexpr double kInstructionsPerCycle = 4;
  return work.countInstructions() / kInstructionsPerCycle /
         (work.isVectorizable ? registerLanes : 1);
}

void Tiler::shareAmongThreads(Tiling &tiling) const {
  // Below this, handing a task to another core costs more than it saves.
  constexpr double kMinCyclesPerTask = 2000;
  // An inner axis must be this much better to make up for its worse locality.
  constexpr double kInnerAxisMargin = 1.1;
  int64_t limit = std::min<double>(target.getThreads(),
                                   estimateCycles() / kMinCyclesPerTask);
  double bestSpeedup = 1;
  for (auto [position, axis] : llvm::enumerate(tiling.axes)) {
    if (limit < 2 || axis.runs.empty())
      continue;
    const TileRun &full = axis.runs.front(), &last = axis.runs.back();
    int64_t tasks = std::min(limit, full.count);
    double extent = last.start + last.width * last.count;
    // The last task has the largest share of full tiles, and the remainders.
    int64_t othersTiles = full.count * (tasks - 1) / tasks;
    double longest = extent - othersTiles * full.width;
    if (extent / longest > bestSpeedup * kInnerAxisMargin) {
      bestSpeedup = extent / longest;
      tiling.tasks = tasks;
      tiling.sharedAxis = position;
    }
  }
}

Tiling Tiler::run() {
  Tiling tiling;
  if (!tileContraction(tiling))
    tileByStrides(tiling);
  shareAmongThreads(tiling);
  return tiling;
}

Tiling exg::chooseTiling(KernelOp kernel, const KernelSpace &space,
                         TargetAttr target) {
  return Tiler(kernel, space, target).run();
}
