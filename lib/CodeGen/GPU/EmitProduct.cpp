//===- EmitProduct.cpp - Matrix products and convolutions -----------------===//
//
// While a block multiplies one step's tiles in shared memory, it loads those of
// the next. The factors are computed on the way in, so a convolution gathers
// its windows and padding there. In the end the sums pass through shared memory
// as well: the ops that follow are then emitted once, and store coalesced.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Emitters.h"
#include "CodeGen/GPU/Machine.h"
#include "CodeGen/GPU/TileMultiplier.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

using Values = BlockBuilder::Values;

namespace {
/// A factor, and this block's part of it.
struct Side {
  const Product::Factor &factor;
  Index tileNumber;
  int64_t tileExtent;
  SharedTile shared;
};

/// A vector on its way to shared memory.
struct Fetched {
  const SharedTile *tile;
  int64_t lanes;
  Index own, depth;
  Value value;
};

class ProductEmitter {
public:
  ProductEmitter(BlockBuilder &block, const KernelSpace &space,
                 const Product &product, const ProductTiling &tiling,
                 const KernelBindings &bindings)
      : block(block), space(space), product(product), tiling(tiling),
        bindings(bindings), origin(space.extents.size()) {}

  void emit();

private:
  int64_t chooseLanes(const FlatDims &along, Type element) const;
  Value place(LaneBuilder &lanes, const FlatDims &dims, const Index &vector,
              Point &point);
  Side makeSide(const Product::Factor &factor, Index &remaining,
                int64_t tileExtent);
  void fetch(const Side &side, const Index &step,
             SmallVectorImpl<Fetched> &fetched);
  void stage(ArrayRef<Fetched> fetched, const Index &copy);
  Value add(Value a, Value b);
  void emitResults(const Side &left, const Side &right, const FlatBuffer &sums);

  BlockBuilder &block;
  const KernelSpace &space;
  const Product &product;
  const ProductTiling &tiling;
  const KernelBindings &bindings;
  /// Holds the batch of this block.
  Point origin;
  int64_t usedBytes = 0;
};
} // namespace

/// Returns the elements of a row of shared memory, with one vector more, so
/// that a column is spread over the banks.
static int64_t padRow(int64_t extent, Type element) {
  return extent + kVectorBytes / getElementBytes(element);
}

int64_t ProductEmitter::chooseLanes(const FlatDims &along, Type element) const {
  int64_t most = product.usesTensorCores() ? 8 : 4;
  return std::gcd(space.extents[along.dims.back()],
                  std::min(most, kVectorBytes / getElementBytes(element)));
}

/// Moves `point` to a vector of `dims`, or to the last if that is beyond their
/// end. Returns whether it is not.
Value ProductEmitter::place(LaneBuilder &lanes, const FlatDims &dims,
                            const Index &vector, Point &point) {
  BlockBuilder::Clamped at = block.clamp(vector, dims.extent / lanes.lanes);
  lanes.delinearize(lanes.getLanesOf(at.index), dims.dims, space.exactExtents,
                    point);
  return at.isInside;
}

/// Takes the tile's number off the `remaining` part of the block's.
Side ProductEmitter::makeSide(const Product::Factor &factor, Index &remaining,
                              int64_t tileExtent) {
  Index number;
  std::tie(remaining, number) =
      block.divide(remaining, llvm::divideCeil(factor.own.extent, tileExtent));
  // Tensor cores load half floats either way round, so vectors are stored as
  // they come. Bytes they cannot transpose.
  bool isDepthLast = product.multipliesBytes ||
                     (product.usesTensorCores() && factor.liesAlongDepth);
  SmallVector<int64_t> shape = {2, tiling.depth, tileExtent};
  if (isDepthLast)
    std::swap(shape[1], shape[2]);
  shape[2] = padRow(shape[2], product.getFactorType());
  Value memory = block.viewShared(usedBytes, shape, product.getFactorType());
  usedBytes += getByteSize(memory.getType());
  return {
      factor,
      number,
      tileExtent,
      {memory, FlatBuffer(block.builder, memory, kVectorBytes), isDepthLast}};
}

/// Computes this thread's share of the tile for `step`, in registers.
void ProductEmitter::fetch(const Side &side, const Index &step,
                           SmallVectorImpl<Fetched> &fetched) {
  const Product::Factor &factor = side.factor;
  bool alongDepth = factor.liesAlongDepth;
  LaneBuilder lanes = block.withLanes(chooseLanes(
      alongDepth ? product.depth : factor.own, product.getFactorType()));
  LaneBuilder &ownLanes = alongDepth ? block : lanes;
  LaneBuilder &depthLanes = alongDepth ? lanes : block;
  int64_t width = side.tileExtent / ownLanes.lanes;
  int64_t depth = tiling.depth / depthLanes.lanes;

  // The vectors along the depth that neighbouring threads take. If they are
  // transposed on the way, more than a sector's worth would share a bank.
  int64_t run = 1;
  if (alongDepth)
    run = side.shared.isDepthLast
              ? depth
              : std::min(depth, kSectorElements / lanes.lanes);

  for (int64_t first = 0; first < width * depth; first += kBlockThreads) {
    auto [runNumber, inRun] = block.divide(block.thread + first, run);
    auto [layer, own] = block.divide(runNumber, width);
    Index deep = layer * run + inRun;
    Point point = origin;
    place(ownLanes, factor.own, side.tileNumber * width + own, point);
    Value isInside =
        place(depthLanes, product.depth, step * depth + deep, point);
    Value value =
        ElementEmitter(lanes, bindings, point)
            .emitInBody(space.reduction, space.reductionAccess, factor.value);
    // Beyond the depth both factors are zero, and so add nothing.
    if (isInside)
      value = block.create<arith::SelectOp>(
          isInside, value, buildZeros(block, value.getType(), 1).front());
    fetched.push_back({&side.shared, lanes.lanes, ownLanes.getLanesOf(own),
                       depthLanes.getLanesOf(deep), value});
  }
}

void ProductEmitter::stage(ArrayRef<Fetched> fetched, const Index &copy) {
  for (const Fetched &vector : fetched) {
    LaneBuilder lanes = block.withLanes(vector.lanes);
    vector.tile->buffer.store(
        lanes, vector.tile->locate(copy, vector.own, vector.depth),
        vector.value);
  }
  block.barrier();
}

Value ProductEmitter::add(Value a, Value b) {
  return vector::makeArithReduction(block.builder, block.loc,
                                    vector::CombiningKind::ADD, a, b);
}

void ProductEmitter::emitResults(const Side &left, const Side &right,
                                 const FlatBuffer &sums) {
  LaneBuilder lanes =
      block.withLanes(chooseLanes(product.right.own, product.getSumType()));
  int64_t width = tiling.columns / lanes.lanes;
  auto convert = [&](Value value, Type element) {
    if (lanes.lanes > 1)
      value = lanes.broadcast(value);
    Type type = withElement(value, element);
    if (type == value.getType())
      return value;
    return element.isF32() ? Value(block.create<arith::ExtFOp>(type, value))
                           : Value(block.create<arith::TruncFOp>(type, value));
  };
  auto emitVector = [&](const Index &vector, ValueRange) {
    Index row, column;
    std::tie(row, column) = block.divide(vector, width);
    Point point = origin;
    Value hasRow = place(block, product.left.own,
                         left.tileNumber * tiling.rows + row, point);
    Value hasColumn = place(lanes, product.right.own,
                            right.tileNumber * width + column, point);
    block.buildIf(block.buildBoth(hasRow, hasColumn), [&] {
      linalg::GenericOp reduction = space.reduction;
      ElementEmitter elements(lanes, bindings, point);
      Value init =
          elements.emit(reduction.getDpsInits()[0], space.reductionAccess);
      Value sum = convert(init, product.getSumType());
      for (int64_t slice : llvm::seq(tiling.countSlices()))
        sum =
            add(sum, sums.load(lanes, {slice, row, lanes.getLanesOf(column)}));
      elements.define(reduction, space.reductionAccess,
                      convert(sum, getElementTypeOrSelf(init)));
      elements.storeResults(space.resultAccess);
    });
    return Values();
  };
  block.buildLoop(block.thread, tiling.rows * width, kBlockThreads, {},
                  emitVector);
}

void ProductEmitter::emit() {
  Index remaining = block.block;
  Side right = makeSide(product.right, remaining, tiling.columns);
  Side left = makeSide(product.left, remaining, tiling.rows);
  block.delinearize(remaining, product.batch.dims, space.exactExtents, origin);
  Type sumType = product.getSumType();
  std::unique_ptr<TileMultiplier> multiplier =
      product.usesTensorCores()
          ? TileMultiplier::onTensorCores(block, tiling, product)
          : TileMultiplier::onRegisters(block, tiling, sumType);
  auto fetchBoth = [&](const Index &step) {
    SmallVector<Fetched, 0> fetched;
    fetch(left, step, fetched);
    fetch(right, step, fetched);
    return fetched;
  };

  int64_t last = llvm::divideCeil(product.depth.extent, tiling.depth) - 1;
  stage(fetchBoth(0), 0);
  Values sums = block.buildLoop(0, last, 1, multiplier->buildZeros(),
                                [&](const Index &step, ValueRange old) {
                                  SmallVector<Fetched, 0> next =
                                      fetchBoth(step + 1);
                                  Index copy = block.divide(step, 2).second;
                                  Values added = multiplier->multiply(
                                      left.shared, right.shared, copy, old);
                                  stage(next, copy * -1 + 1);
                                  return added;
                                });
  sums = multiplier->multiply(left.shared, right.shared, last % 2, sums);

  // The sums take the place of the tiles.
  block.barrier();
  FlatBuffer shared(block.builder,
                    block.viewShared(0,
                                     {tiling.countSlices(), tiling.rows,
                                      padRow(tiling.columns, sumType)},
                                     sumType),
                    kVectorBytes);
  multiplier->store(sums, shared);
  block.barrier();
  emitResults(left, right, shared);
}

void exg::emitProduct(BlockBuilder &block, const KernelSpace &space,
                      const Product &product, const ProductTiling &tiling,
                      const KernelBindings &bindings) {
  ProductEmitter(block, space, product, tiling, bindings).emit();
}
