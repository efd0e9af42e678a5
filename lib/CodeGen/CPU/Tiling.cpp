//===- Tiling.cpp - Deciding how the loops of a kernel run ----------------===//
//
// Chooses which loop of a kernel the lanes of a vector lie along, and how many
// rows are computed together. A contraction gets its register tile, and a
// transpose a square. In any other kernel, the lanes go where they take the
// fewest loads and stores. Nothing is built here: the emitters follow the
// `Tiling`.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tiling.h"

#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/RegisterTiling.h"
#include "Analysis/Shapes.h"
#include "Analysis/Sums.h"
#include "CodeGen/CPU/Tasks.h"
#include "CodeGen/Elements/FlatBuffer.h"
#include "CodeGen/Elements/KernelWork.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// The accumulators that a reduction needs to hide its latency.
static constexpr int64_t kIndependentSums = 4;

namespace {
class Tiler {
public:
  Tiler(KernelOp kernel, const KernelSpace &space,
        const TargetDescription &target)
      : kernel(kernel), space(space), target(target), work(kernel, space),
        registerLanes(
            target.countLanes(work.widestElementBytes, work.hasFloats)) {}

  Tiling chooseAxes() const;
  /// Gives the axis with `dim` the trips that this space has.
  void refit(Tiling &tiling, unsigned dim) const;
  void share(Tiling &tiling) const { shareAmongThreads(tiling, work, target); }

private:
  bool tileContraction(Tiling &tiling) const;
  void usePanels(Tiling &tiling, const RegisterTiling &contraction,
                 bool visitsPanelsOnce) const;
  void fetchResidualsEarly(Tiling &tiling) const;
  bool tileTranspose(Tiling &tiling) const;
  void tileByStrides(Tiling &tiling) const;
  void tileWindow(Tiling &tiling, unsigned dim, unsigned rowDim) const;
  void tileAcrossLanes(Tiling &tiling, unsigned dim) const;
  void shiftPads(Tiling &tiling, unsigned laneDim) const;
  void tileCompactly(Tiling &tiling, unsigned dim) const;

  std::optional<unsigned> chooseLaneDim() const;
  bool crossesPadding(unsigned dim) const;
  bool slidesWindow(unsigned dim) const;
  double estimateMemoryCost(unsigned laneDim) const;

  Axis makeAxis(Axis::Role role, ArrayRef<unsigned> dims, int64_t width) const;
  Axis makeRows(ArrayRef<unsigned> dims, int64_t width,
                int64_t sharers = 1) const;
  Axis makeOpenAxis(Axis::Role role, ArrayRef<unsigned> dims,
                    ArrayRef<int64_t> widths) const;
  bool isConstant(Value tensor) const {
    auto input = dyn_cast<BlockArgument>(tensor);
    return input && kernel->getOperand(input.getArgNumber())
                        .getDefiningOp<memref::GetGlobalOp>();
  }
  bool isOpen(ArrayRef<unsigned> dims) const {
    return !space.countTrips(dims).getConstant();
  }
  int64_t countIterations(ArrayRef<unsigned> dims) const;
  /// Appends a plain loop for each parallel dimension outside `tiled`.
  void addOuterAxes(Tiling &tiling, ArrayRef<unsigned> tiled) const;

  KernelOp kernel;
  const KernelSpace &space;
  TargetDescription target;
  KernelWork work;
  int64_t registerLanes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

int64_t Axis::countTiles() const {
  return llvm::sum_of(llvm::map_range(runs, std::mem_fn(&TileRun::count)));
}

std::optional<unsigned> Tiling::findRowAxis(const KernelSpace &space) const {
  unsigned dim =
      llvm::find_if(space.extents, [](int64_t trips) { return trips != 1; }) -
      space.extents.begin();
  for (auto [position, axis] : llvm::enumerate(axes))
    if (axis.dims == ArrayRef(dim))
      return position;
  return std::nullopt;
}

int64_t Tiler::countIterations(ArrayRef<unsigned> dims) const {
  int64_t iterations = 1;
  for (unsigned dim : dims)
    iterations *= space.extents[dim];
  return iterations;
}

Axis Tiler::makeOpenAxis(Axis::Role role, ArrayRef<unsigned> dims,
                         ArrayRef<int64_t> widths) const {
  Axis axis{role, llvm::to_vector(dims), {}, space.countTrips(dims)};
  for (int64_t width : widths)
    if (width > 0 && (axis.runs.empty() || width < axis.runs.back().width))
      axis.runs.push_back({0, width,
                           axis.runs.empty() ? llvm::divideCeilSigned(
                                                   countIterations(dims), width)
                                             : 0});
  return axis;
}

Axis Tiler::makeAxis(Axis::Role role, ArrayRef<unsigned> dims,
                     int64_t width) const {
  if (isOpen(dims)) {
    Axis axis =
        makeOpenAxis(role, dims, {width, std::min(width, registerLanes)});
    axis.isMasked = axis.runs.back().width > 1;
    return axis;
  }
  Axis axis{role, llvm::to_vector(dims), {}};
  // The partial sums of a run are one vector.
  bool isOneVector = space.isReductionDim(dims.front());
  for (int64_t start = 0, extent = countIterations(dims); start < extent;) {
    width = std::min(width, extent - start);
    if (isOneVector)
      width = limitLanes(width, registerLanes);
    int64_t count = (extent - start) / width;
    axis.runs.push_back({start, width, count});
    start += width * count;
  }
  return axis;
}

/// The tiles differ by one row at most: a last one with few rows would wait on
/// its few accumulators. If there are many, `sharers` get equally many each.
Axis Tiler::makeRows(ArrayRef<unsigned> dims, int64_t width,
                     int64_t sharers) const {
  // The last is also the form for a call with just one row.
  if (isOpen(dims))
    return makeOpenAxis(Axis::Role::Rows, dims, {width, width / 2, 1});
  int64_t extent = countIterations(dims),
          tiles = llvm::divideCeil(extent, width);
  if (tiles > 2 * sharers)
    tiles = std::min<int64_t>(llvm::alignTo(tiles, sharers), extent);
  int64_t narrow = extent / tiles, numWide = extent % tiles;
  Axis axis{Axis::Role::Rows, llvm::to_vector(dims), {}};
  if (numWide != 0)
    axis.runs.push_back({0, narrow + 1, numWide});
  axis.runs.push_back({numWide * (narrow + 1), narrow, tiles - numWide});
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
  std::optional<RegisterTiling> contraction =
      RegisterTiling::choose(op, target);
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
  int64_t batches = 1;
  for (const Axis &axis : tiling.axes)
    batches *= axis.countTiles();
  Axis columns =
      makeAxis(Axis::Role::Lanes, dims.back(), contraction->tile.columns);

  int64_t weightBytes = 0, dataBytes = 0;
  for (OpOperand *input : op.getDpsInputOperands())
    if (isa<ShapedType>(input->get().getType()))
      (input == contraction->weights ? weightBytes : dataBytes) +=
          estimateBytes(input->get());

  // The kernels before and after share their rows too, so each thread keeps its
  // part of the data in its own cache. Batches that are no constants are the
  // heads of an attention, which all its kernels share.
  bool sharesRows =
      (batches == 1 || isConstant(contraction->weights->get())) &&
      2 * weightBytes <= dataBytes + estimateBytes(op.getResult(0));
  Axis rows = makeRows(ArrayRef(dims).drop_back(), contraction->tile.rows,
                       sharesRows ? target.threads : 1);

  // The inner loop reads its operand again and again, so it takes the smaller,
  // or the data if they stay in the cache: a step reads less of them.
  bool columnsFirst = weightBytes > dataBytes ||
                      dataBytes / batches <= target.secondLevelCacheBytes;
  tiling.axes.append(
      {columnsFirst ? columns : rows, columnsFirst ? rows : columns});
  auto isStored = [](OpOperand *input) {
    return isa<BlockArgument>(input->get());
  };
  if (contraction->isPacked() && isStored(contraction->weights) &&
      llvm::all_of(contraction->parameters, isStored))
    usePanels(tiling, *contraction, columnsFirst);
  if (sharesRows)
    tiling.sharedAxis = tiling.axes.size() - (columnsFirst ? 1 : 2);
  if (columnsFirst && rows.countTiles() > 1 && !target.optimizesSize)
    fetchResidualsEarly(tiling);
  return true;
}

/// Down a column of tiles, an input with an element for each result is read in
/// short pieces, which the processor does not foresee.
void Tiler::fetchResidualsEarly(Tiling &tiling) const {
  constexpr int64_t kMinStepsToHideAFetch = 64;
  if (llvm::product_of(
          ArrayRef(space.extents).drop_front(space.numParallelDims)) <
      kMinStepsToHideAFetch)
    return;
  for (const TensorAccess &access : space.accesses)
    if (isa<BlockArgument>(access.tensor) && access.map == space.resultAccess &&
        estimateBytes(access.tensor) >= target.secondLevelCacheBytes / 2)
      tiling.earlyFetches.push_back(access);
}

void Tiler::usePanels(Tiling &tiling, const RegisterTiling &contraction,
                      bool visitsPanelsOnce) const {
  linalg::GenericOp op = space.reduction;
  tiling.readsPanelPadding =
      llvm::all_of(op.getBody()->without_terminator(), [](Operation &step) {
        return isa<linalg::IndexOp>(step) ||
               (isa<arith::ArithDialect>(step.getDialect()) && isPure(&step));
      });
  if (tiling.readsPanelPadding)
    tiling.dot = contraction.dot;

  // With one tile of rows the weights are a steady stream, which the processor
  // fetches by itself. With more, memory would idle after the first.
  Value weights = contraction.weights->get();
  // Open rows are fetched for as if they were few, when it matters the most.
  constexpr int64_t kFewTiles = 4;
  bool hasOpenRows = tiling.axes.back().openExtent.has_value();
  int64_t rowTiles = hasOpenRows ? kFewTiles : tiling.axes.back().countTiles();
  if (!visitsPanelsOnce || rowTiles == 1 || target.optimizesSize ||
      exg::isOpen(weights.getType()) ||
      getByteSize(weights.getType()) < target.secondLevelCacheBytes)
    return;
  int64_t width = contraction.tile.columns;
  AffineMap access = getAccess(*contraction.weights, space.reductionAccess);
  int64_t panel = width;
  for (unsigned dim :
       llvm::seq<unsigned>(space.numParallelDims, space.extents.size()))
    panel *= access.isFunctionOfDim(dim) ? space.extents[dim] : 1;
  tiling.prefetch = {{weights, access},
                     panel,
                     llvm::divideCeilSigned(width, rowTiles),
                     hasOpenRows ? std::optional(rowTiles) : std::nullopt};
}

//===----------------------------------------------------------------------===//
// Other kernels
//===----------------------------------------------------------------------===//

/// Counts the memory instructions if the vectors lie along `laneDim`.
double Tiler::estimateMemoryCost(unsigned laneDim) const {
  double lanes = std::min(space.extents[laneDim], registerLanes);
  double cost = 0;
  size_t numOutputs = KernelOp(kernel).getOutputs().size();
  for (const TensorAccess &access : work.memoryAccesses) {
    int64_t stride =
        laneDim < access.map.getNumDims() ? getStride(access, laneDim) : -1;
    bool isOutput = &access >= work.memoryAccesses.end() - numOutputs;
    bool isVector = stride >= 0 &&
                    stride <= (isOutput ? 1 : FlatBuffer::kMaxShuffledStride);
    cost +=
        work.countTrips(access) *
        (isVector ? std::min(std::max(2.0 * stride - 1, 1.0) / lanes, 1.0) : 1);
  }
  // Each result then ends in a sum across the lanes.
  if (space.isReductionDim(laneDim))
    cost += work.countTrips(work.memoryAccesses.back()) * std::log2(lanes) * 2;
  return cost;
}

std::optional<unsigned> Tiler::chooseLaneDim() const {
  if (!work.isVectorizable || llvm::is_contained(space.extents, 0))
    return std::nullopt;
  bool canReorder = registerLanes > 1 && space.reduction &&
                    findAssociativeCombiner(space.reduction);
  // The few taps of a window are added in order, whatever the shapes around.
  constexpr int64_t kLeastFloatTerms = 8;
  int64_t leastTerms = work.hasFloats ? kLeastFloatTerms : 2;
  std::optional<unsigned> best;
  for (auto [dim, extent] : llvm::enumerate(space.extents))
    if (extent >= (space.isReductionDim(dim) ? leastTerms : 2) &&
        (canReorder || !space.isReductionDim(dim)) &&
        (!best || estimateMemoryCost(dim) <= estimateMemoryCost(*best)))
      best = dim;
  return best;
}

void Tiler::tileAcrossLanes(Tiling &tiling, unsigned dim) const {
  // Beyond this, the sum across the lanes is a small part of a row's work.
  // Rows of a product are worth taking together for longer, as they share
  // loads.
  bool isProduct = Contraction::find(space.reduction).has_value();
  int64_t shortRowRegisters = isProduct ? 128 : 64;
  addOuterAxes(tiling, {});
  // A register's worth of rows share that sum, and what follows it.
  int64_t rows = tiling.axes.empty() ? 1 : tiling.axes.back().countTiles();
  bool isShort = space.extents[dim] <= shortRowRegisters * registerLanes;
  // Each of the rows has its own loops, which open ones would multiply.
  bool sharesSums = !target.optimizesSize && (isShort || isProduct) &&
                    !isOpen(llvm::to_vector(llvm::seq<unsigned>(
                        space.numParallelDims, space.extents.size()))) &&
                    registerLanes >= kIndependentSums &&
                    registerLanes <= target.numVectorRegisters / 2 &&
                    rows >= registerLanes * (isShort ? 1 : 4 * target.threads);
  if (sharesSums) {
    Axis &last = tiling.axes.back();
    last = last.openExtent
               ? makeOpenAxis(Axis::Role::Lanes, last.dims, {registerLanes, 1})
               : makeAxis(Axis::Role::Lanes, last.dims, registerLanes);
  }
  tiling.reductionLanes =
      makeAxis(Axis::Role::Lanes, dim,
               registerLanes *
                   (sharesSums || target.optimizesSize ? 1 : kIndependentSums));
}

/// Whether steps along `dim` may lead out of the source of a pad.
bool Tiler::crossesPadding(unsigned dim) const {
  return llvm::any_of(space.accesses, [&](const TensorAccess &access) {
    auto pad = access.tensor.getDefiningOp<tensor::PadOp>();
    return pad &&
           llvm::any_of(pad.getPaddedDims().set_bits(), [&](unsigned padded) {
             return access.map.getResult(padded).isFunctionOfDim(dim);
           });
  });
}

/// Gives the first and the last tile code of their own, so that no tile need
/// test where it lies.
static void peelEnds(Axis &axis) {
  if (TileRun &first = axis.runs.front(); first.count > 1) {
    TileRun rest{first.start + first.width, first.width, first.count - 1};
    first.count = 1;
    axis.runs.insert(axis.runs.begin() + 1, rest);
  }
  if (TileRun &last = axis.runs.back(); last.count > 1) {
    --last.count;
    axis.runs.push_back({last.start + last.count * last.width, last.width, 1});
  }
}

/// Whether neighbours along `dim` read some of the same elements in their
/// reductions.
bool Tiler::slidesWindow(unsigned dim) const {
  return llvm::any_of(space.accesses, [&](const TensorAccess &access) {
    return llvm::any_of(access.map.getResults(), [&](AffineExpr index) {
      return index.isFunctionOfDim(dim) &&
             llvm::any_of(
                 llvm::seq(space.numParallelDims, access.map.getNumDims()),
                 [&](unsigned tap) { return index.isFunctionOfDim(tap); });
    });
  });
}

/// Neighbouring pixels of a depthwise convolution or a pooling share their
/// loads, so a tile takes many of them, and few channels.
void Tiler::tileWindow(Tiling &tiling, unsigned dim, unsigned rowDim) const {
  constexpr int64_t kPixels = 8;
  int64_t registers =
      std::max<int64_t>(target.numVectorRegisters / 2 / kPixels, 1);
  Axis rows = makeRows(rowDim, kPixels);
  if (crossesPadding(rowDim) && !rows.openExtent)
    peelEnds(rows);
  Axis lanes = makeAxis(Axis::Role::Lanes, dim, registers * registerLanes);
  addOuterAxes(tiling, {dim, rowDim});
  tiling.axes.append({lanes, rows});
}

/// Takes square tiles if the results and some inputs lie crosswise.
bool Tiler::tileTranspose(Tiling &tiling) const {
  if (space.reduction || !work.isVectorizable || space.isOpen() ||
      registerLanes == 1 || target.optimizesSize ||
      llvm::is_contained(space.extents, 0))
    return false;
  constexpr int64_t kLeastSide = 4, kMostSide = 16;
  auto findContiguousDim = [&](const TensorAccess &access) {
    auto dims = llvm::seq(space.numParallelDims);
    auto found = llvm::find_if(dims, [&](unsigned dim) {
      return space.extents[dim] >= kLeastSide && getStride(access, dim) == 1;
    });
    return found != dims.end() && isLinear(access.map) ? std::optional(*found)
                                                       : std::nullopt;
  };
  std::optional<unsigned> laneDim =
                              findContiguousDim(work.memoryAccesses.back()),
                          rowDim;
  if (!laneDim)
    return false;
  for (const TensorAccess &access : space.accesses) {
    auto input = dyn_cast<BlockArgument>(access.tensor);
    if (!input || llvm::any_of(input.getUsers(), llvm::IsaPred<tensor::PadOp>))
      continue;
    TensorAccess stored{kernel->getOperand(input.getArgNumber()), access.map};
    std::optional<unsigned> dim = findContiguousDim(stored);
    if (!dim || dim == laneDim || (rowDim && dim != rowDim) ||
        !access.map.isFunctionOfDim(*laneDim))
      continue;
    rowDim = dim;
    tiling.transposedInputs.push_back(access);
  }
  if (!rowDim)
    return false;
  int64_t side = llvm::bit_floor<uint64_t>(
      std::min({std::clamp(registerLanes, kLeastSide, kMostSide),
                space.extents[*laneDim], space.extents[*rowDim]}));
  addOuterAxes(tiling, {*laneDim, *rowDim});
  tiling.axes.append({makeAxis(Axis::Role::Rows, *rowDim, side),
                      makeAxis(Axis::Role::Lanes, *laneDim, side)});
  return true;
}

void Tiler::shiftPads(Tiling &tiling, unsigned laneDim) const {
  constexpr int64_t kMostLanes = 4;
  if (space.reduction || space.isOpen(laneDim) ||
      target.vectorBytes < kCacheLineBytes)
    return;
  AffineExpr lane = getAffineDimExpr(laneDim, kernel->getContext());
  for (const TensorAccess &access : space.accesses) {
    auto pad = access.tensor.getDefiningOp<tensor::PadOp>();
    if (!pad || access.map.getNumResults() == 0)
      continue;
    AffineMap source = getAccess(pad.getSourceMutable(), access.map);
    auto shift = dyn_cast<AffineConstantExpr>(simplifyAffineExpr(
        source.getResults().back() - lane, source.getNumDims(), 0));
    if (shift && shift.getValue() != 0 &&
        std::abs(shift.getValue()) <= kMostLanes &&
        !source.dropResult(source.getNumResults() - 1).isFunctionOfDim(laneDim))
      tiling.shiftedPads.emplace_back(access, shift.getValue());
  }
}

/// Takes one register of results. A reduction on scalars takes a few, which
/// share its loops and tests.
void Tiler::tileCompactly(Tiling &tiling, unsigned dim) const {
  constexpr int64_t kScalarSums = 8;
  addOuterAxes(tiling, dim);
  tiling.axes.push_back(makeAxis(
      Axis::Role::Lanes, dim,
      registerLanes == 1 && space.reduction ? kScalarSums : registerLanes));
}

void Tiler::tileByStrides(Tiling &tiling) const {
  std::optional<unsigned> dim = chooseLaneDim();
  if (!dim)
    return addOuterAxes(tiling, {});
  if (space.isReductionDim(*dim))
    return tileAcrossLanes(tiling, *dim);
  auto others = llvm::filter_to_vector(
      llvm::seq(space.numParallelDims), [&](unsigned other) {
        return other != *dim && space.extents[other] != 1;
      });
  if (target.optimizesSize || registerLanes == 1)
    return tileCompactly(tiling, *dim);
  if (!others.empty() && slidesWindow(others.back()) && !slidesWindow(*dim))
    return tileWindow(tiling, *dim, others.back());
  // The steps of a function such as `exp` wait for each other as a sum's do.
  bool hasMath = work.countOperations(/*mathCost=*/1) !=
                 work.countOperations(/*mathCost=*/0);
  shiftPads(tiling, *dim);
  int64_t registers = space.reduction || !tiling.shiftedPads.empty() ||
                              (hasMath && target.numVectorRegisters > 16)
                          ? kIndependentSums
                          : 2;
  Axis lanes = makeAxis(Axis::Role::Lanes, *dim, registers * registerLanes);
  if (crossesPadding(*dim) && !lanes.openExtent)
    peelEnds(lanes);
  addOuterAxes(tiling, *dim);
  int64_t rows = registers * registerLanes /
                 std::max(lanes.runs.front().width, registerLanes);
  if (space.reduction && !tiling.axes.empty())
    tiling.axes.back() = makeRows(tiling.axes.back().dims, rows);
  tiling.axes.push_back(lanes);
}

Tiling Tiler::chooseAxes() const {
  Tiling tiling{registerLanes};
  tiling.unrolls = !target.optimizesSize;
  // Fixed-point scaling is a long chain, each step of which waits for the last.
  if (space.reduction && !work.hasFloats && registerLanes > 1 && tiling.unrolls)
    tiling.interleavedParts = kIndependentSums;
  if (!tileContraction(tiling) && !tileTranspose(tiling))
    tileByStrides(tiling);
  return tiling;
}

void Tiler::refit(Tiling &tiling, unsigned dim) const {
  auto refitAxis = [&](Axis &axis) {
    int64_t width = llvm::max_element(axis.runs, [](auto a, auto b) {
                      return a.width < b.width;
                    })->width;
    if (llvm::is_contained(axis.dims, dim))
      axis = axis.role == Axis::Role::Rows
                 ? makeRows(axis.dims, width)
                 : makeAxis(axis.role, axis.dims, width);
  };
  llvm::for_each(tiling.axes, refitAxis);
  if (tiling.reductionLanes)
    refitAxis(*tiling.reductionLanes);
}

Tiling exg::chooseTiling(KernelOp kernel, const KernelSpace &space,
                         const TargetDescription &target) {
  Tiler tiler(kernel, space, target);
  std::optional<KernelOp::Band> band = kernel.getBand();
  // A band runs as the whole would, so that it adds its terms in the same
  // order.
  Tiling tiling =
      band ? Tiler(kernel, *KernelSpace::getWhole(kernel), target).chooseAxes()
           : tiler.chooseAxes();
  if (band)
    tiler.refit(tiling, band->loop);
  tiler.share(tiling);
  return tiling;
}
