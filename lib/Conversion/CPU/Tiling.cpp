//===- Tiling.cpp - Deciding how the loops of a kernel run ----------------===//

#include "Conversion/CPU/Tiling.h"

#include "Analysis/Contraction.h"
#include "Analysis/Indexing.h"
#include "Conversion/CPU/ElementEmitter.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

Operation *exg::findAssociativeCombiner(linalg::GenericOp reduction) {
  if (reduction.getNumResults() != 1)
    return nullptr;
  Value accumulator = reduction.getRegionOutputArgs().front();
  Operation *combiner =
      reduction.getBody()->back().getOperand(0).getDefiningOp();
  bool matches = combiner && accumulator.hasOneUse() &&
                 *accumulator.user_begin() == combiner &&
                 !accumulator.getType().isIndex() &&
                 linalg::getCombinerOpKind(combiner) &&
                 arith::getNeutralElement(combiner);
  return matches ? combiner : nullptr;
}

namespace {
class Tiler {
public:
  Tiler(KernelOp kernel, const KernelSpace &space, TargetAttr target);

  Tiling run();

private:
  bool tileContraction(Tiling &tiling) const;
  void tileByStrides(Tiling &tiling) const;
  void shareAmongThreads(Tiling &tiling) const;

  std::optional<unsigned> chooseLaneDim() const;
  double estimateMemoryCost(unsigned laneDim) const;
  double estimateCycles() const;
  double countTrips(const TensorAccess &access) const;

  Axis makeAxis(Axis::Role role, ArrayRef<unsigned> dims, int64_t width) const;
  /// Appends a plain loop for each parallel dimension outside `tiled`.
  void addOuterAxes(Tiling &tiling, ArrayRef<unsigned> tiled) const;

  const KernelSpace &space;
  TargetAttr target;
  /// The accesses that reach memory, each with its buffer in place of a tensor.
  SmallVector<TensorAccess> memoryAccesses;
  /// The elements of the widest type that one register holds.
  int64_t registerLanes;
  bool isVectorizable = true;
};
} // namespace

Tiler::Tiler(KernelOp kernel, const KernelSpace &space, TargetAttr target)
    : space(space), target(target) {
  int64_t widest = 1;
  for (const TensorAccess &access : space.accesses) {
    widest =
        std::max(widest, getElementBytes(getElementTypeOrSelf(access.tensor)));
    if (auto input = dyn_cast<BlockArgument>(access.tensor))
      memoryAccesses.push_back(
          {kernel.getInputs()[input.getArgNumber()], access.map});
    else if (auto generic = access.tensor.getDefiningOp<linalg::GenericOp>())
      isVectorizable &= ElementEmitter::isVectorizable(generic);
  }
  for (Value output : kernel.getOutputs())
    memoryAccesses.push_back({output, space.resultAccess});
  registerLanes = target.getVectorBytes() / widest;
}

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
  if (!op || !isVectorizable || !selectsDims(space.reductionAccess))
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

double Tiler::countTrips(const TensorAccess &access) const {
  double trips = 1;
  for (int64_t extent :
       ArrayRef(space.extents).take_front(access.map.getNumDims()))
    trips *= extent;
  return trips;
}

/// Returns by how many elements `access` moves with one step along `dim`.
static int64_t getStride(const TensorAccess &access, unsigned dim) {
  SmallVector<int64_t> strides =
      cast<MemRefType>(access.tensor.getType()).getStridesAndOffset().first;
  SmallVector<int64_t> point(access.map.getNumDims(), 0);
  int64_t origin = linearize(access.map.compose(point), strides);
  point[dim] = 1;
  return linearize(access.map.compose(point), strides) - origin;
}

/// Counts the memory instructions if the vectors lie along `laneDim`.
double Tiler::estimateMemoryCost(unsigned laneDim) const {
  double lanes = std::min(space.extents[laneDim], registerLanes);
  double cost = 0;
  for (const TensorAccess &access : memoryAccesses) {
    bool isVector = laneDim < access.map.getNumDims() &&
                    llvm::is_contained({0, 1}, getStride(access, laneDim));
    cost += countTrips(access) / (isVector ? lanes : 1);
  }
  // Each result then ends in a sum across the lanes.
  if (space.isReductionDim(laneDim))
    cost += countTrips(memoryAccesses.back()) * std::log2(lanes) * 2;
  return cost;
}

std::optional<unsigned> Tiler::chooseLaneDim() const {
  if (!isVectorizable || llvm::is_contained(space.extents, 0))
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
  constexpr double kMathFunctionCost = 16, kInstructionsPerCycle = 4;
  double instructions = 0;
  for (const TensorAccess &access : memoryAccesses)
    instructions += countTrips(access);
  for (const TensorAccess &access : space.accesses) {
    auto op = access.tensor.getDefiningOp<linalg::GenericOp>();
    if (!op)
      continue;
    double trips = countTrips(access);
    if (op == space.reduction)
      for (int64_t extent :
           ArrayRef(space.extents).drop_front(space.numParallelDims))
        trips *= extent;
    for (Operation &step : op.getBody()->without_terminator())
      instructions +=
          trips *
          (isa<math::MathDialect>(step.getDialect()) ? kMathFunctionCost : 1);
  }
  return instructions / kInstructionsPerCycle /
         (isVectorizable ? registerLanes : 1);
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
