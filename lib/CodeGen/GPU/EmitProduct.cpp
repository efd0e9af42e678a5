//===- EmitProduct.cpp - Matrix products and convolutions -----------------===//
//
// While a block multiplies one step's tiles in shared memory, it loads those of
// the steps ahead. A factor that lies in memory as it is needed goes straight
// there, by `cp.async`. Any other is computed on the way in, so a convolution
// gathers its windows and padding there. In the end the sums pass through
// shared memory as well: the ops that follow are then emitted once, and store
// coalesced.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Emitters.h"
#include "CodeGen/GPU/Machine.h"
#include "CodeGen/GPU/TileMultiplier.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

/// Emits one tile.
class ProductEmitter {
public:
  ProductEmitter(BlockBuilder &block, const KernelSpace &space,
                 const Product &product, const ProductTiling &tiling,
                 const KernelBindings &bindings, const Parts *parts,
                 Index tile);

  void emit();

private:
  Value place(LaneBuilder &lanes, const FlatDims &dims, const Index &vector,
              Point &point);
  Side makeSide(const Product::Factor &factor, Index &remaining,
                int64_t tileExtent);
  Index getCopy(const Index &step) {
    return block.divide(step, tiling.stepsAhead + 1).second;
  }
  bool tryCopy(const Fetched &vector, const Index &copy, Value isInside);
  Value emitFactor(LaneBuilder &lanes, const Side &side, const Point &point,
                   Value isInside);
  void fetch(const Side &side, const Index &step,
             SmallVectorImpl<Fetched> &fetched);
  SmallVector<Fetched, 0> fetch(const Index &step);
  void stage(ArrayRef<Fetched> fetched, const Index &step);
  void awaitTiles(int64_t stepsPending);
  Values multiplyAll(TileMultiplier &multiplier);
  Value add(Value a, Value b);
  void storeSum(LaneBuilder &lanes, const Point &point, Value sum);
  void emitResults(const FlatBuffer &sums);

  BlockBuilder &block;
  const KernelSpace &space;
  const Product &product;
  const ProductTiling &tiling;
  const KernelBindings &bindings;
  const Parts *parts;
  /// Holds the batch of this tile.
  Point origin;
  int64_t usedBytes = 0;
  Side right, left;
  /// The part of the depth that this block takes, and the steps of a part.
  Index part;
  Extent steps;
  bool hasCopies = false;
};
} // namespace

/// Returns the elements of a row of shared memory, with one vector more, so
/// that a column is spread over the banks.
static int64_t padRow(int64_t extent, Type element) {
  return extent + kVectorBytes / getElementBytes(element);
}

ProductEmitter::ProductEmitter(BlockBuilder &block, const KernelSpace &space,
                               const Product &product,
                               const ProductTiling &tiling,
                               const KernelBindings &bindings,
                               const Parts *parts, Index tile)
    : block(block), space(space), product(product), tiling(tiling),
      bindings(bindings), parts(parts), origin(space.extents.size()),
      right(makeSide(product.right, tile, tiling.columns)),
      left(makeSide(product.left, tile, tiling.rows)),
      steps(product.depth.exact.ceilDiv(tiling.depth * tiling.parts)) {
  std::tie(tile, part) = block.divide(tile, tiling.parts);
  block.delinearize(tile, product.batch.dims, space.exactExtents, origin);
}

/// Moves `point` to a vector of `dims`, or to the last if that is beyond their
/// end. Returns whether it is not.
Value ProductEmitter::place(LaneBuilder &lanes, const FlatDims &dims,
                            const Index &vector, Point &point) {
  BlockBuilder::Clamped at =
      block.clamp(vector, dims.exact.floorDiv(lanes.lanes));
  lanes.delinearize(lanes.getLanesOf(at.index), dims.dims, space.exactExtents,
                    point);
  return at.isInside;
}

/// Takes the tile's number off the `remaining` part of the block's.
Side ProductEmitter::makeSide(const Product::Factor &factor, Index &remaining,
                              int64_t tileExtent) {
  Index number;
  std::tie(remaining, number) =
      block.divide(remaining, factor.own.exact.ceilDiv(tileExtent));
  // Tensor cores load half floats either way round, so vectors are stored as
  // they come. Bytes they cannot transpose.
  bool isDepthLast = product.multipliesBytes ||
                     (product.usesTensorCores() && factor.liesAlongDepth);
  SmallVector<int64_t> shape = {tiling.stepsAhead + 1, tiling.depth,
                                tileExtent};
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

/// Turns `vector` into a `cp.async`, if it is only loaded, and stored as it is.
bool ProductEmitter::tryCopy(const Fetched &vector, const Index &copy,
                             Value isInside) {
  constexpr uint64_t kMinCopyBytes = 8;
  auto load = vector.value.getDefiningOp<vector::LoadOp>();
  SmallVector<Index, 3> target =
      vector.tile->locate(copy, vector.own, vector.depth);
  uint64_t bytes = vector.lanes * getElementBytes(product.getFactorType());
  if (!load || load.getAlignment() != bytes || bytes < kMinCopyBytes ||
      target.back().isUniform())
    return false;
  // It fills up with zeros what it does not read.
  Value lanesRead;
  if (isInside)
    lanesRead = block.create<arith::SelectOp>(
        isInside, block.build(vector.lanes), block.build(0));
  OpBuilder &builder = block.builder;
  block.create<nvgpu::DeviceAsyncCopyOp>(
      builder.getType<nvgpu::DeviceAsyncTokenType>(), vector.tile->memory,
      llvm::map_to_vector(
          target,
          [&](const Index &index) { return block.build(index.atLane(0)); }),
      load.getBase(), load.getIndices(), builder.getIndexAttr(vector.lanes),
      lanesRead, bytes == kVectorBytes ? builder.getUnitAttr() : nullptr);
  return hasCopies = true;
}

/// An open depth may be empty, and then has no element to read in place of one
/// beyond it.
Value ProductEmitter::emitFactor(LaneBuilder &lanes, const Side &side,
                                 const Point &point, Value isInside) {
  auto emitElement = [&] {
    return ElementEmitter(lanes, bindings, point)
        .emitInBody(space.reduction, space.reductionAccess, side.factor.value);
  };
  if (product.depth.exact.getConstant())
    return emitElement();
  Type type;
  return block
      .create<scf::IfOp>(
          isInside,
          [&](OpBuilder &, Location) {
            type = block.create<scf::YieldOp>(emitElement())
                       .getOperand(0)
                       .getType();
          },
          [&](OpBuilder &, Location) {
            block.create<scf::YieldOp>(buildZeros(block, type, 1));
          })
      .getResult(0);
}

/// Starts on this thread's share of the tile for `step`.
void ProductEmitter::fetch(const Side &side, const Index &step,
                           SmallVectorImpl<Fetched> &fetched) {
  const Product::Factor &factor = side.factor;
  bool alongDepth = factor.liesAlongDepth;
  LaneBuilder lanes = block.withLanes(factor.lanes);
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
        place(depthLanes, product.depth,
              (part * steps.getOffset() + step) * depth + deep, point);
    Fetched vector{&side.shared, lanes.lanes, ownLanes.getLanesOf(own),
                   depthLanes.getLanesOf(deep),
                   emitFactor(lanes, side, point, isInside)};
    if (tryCopy(vector, getCopy(step), isInside))
      continue;
    // Beyond the depth both factors are zero, and so add nothing.
    if (isInside)
      vector.value = block.create<arith::SelectOp>(
          isInside, vector.value,
          buildZeros(block, vector.value.getType(), 1).front());
    fetched.push_back(vector);
  }
}

SmallVector<Fetched, 0> ProductEmitter::fetch(const Index &step) {
  SmallVector<Fetched, 0> fetched;
  fetch(left, step, fetched);
  fetch(right, step, fetched);
  if (hasCopies)
    block.create<NVVM::CpAsyncCommitGroupOp>();
  return fetched;
}

void ProductEmitter::stage(ArrayRef<Fetched> fetched, const Index &step) {
  for (const Fetched &vector : fetched) {
    LaneBuilder lanes = block.withLanes(vector.lanes);
    vector.tile->buffer.store(
        lanes, vector.tile->locate(getCopy(step), vector.own, vector.depth),
        vector.value);
  }
}

/// Waits for all but the latest `stepsPending` steps that were fetched.
void ProductEmitter::awaitTiles(int64_t stepsPending) {
  if (hasCopies)
    block.create<NVVM::CpAsyncWaitGroupOp>(stepsPending);
  block.barrier();
}

Values ProductEmitter::multiplyAll(TileMultiplier &multiplier) {
  int64_t ahead = tiling.stepsAhead;
  auto multiply = [&](const Index &step, ValueRange sums) {
    return multiplier.multiply(left.shared, right.shared, getCopy(step), sums);
  };
  for (int64_t step : llvm::seq(ahead))
    stage(fetch(step), step);
  Extent fetching = Extent::max(steps - ahead, 0);
  Values sums = block.buildLoop(0, fetching, 1, multiplier.buildZeros(),
                                [&](const Index &step, ValueRange old) {
                                  awaitTiles(ahead - 1);
                                  SmallVector<Fetched, 0> next =
                                      fetch(step + ahead);
                                  Values added = multiply(step, old);
                                  stage(next, step + ahead);
                                  return added;
                                });
  awaitTiles(0);
  Index done = block.evaluate(fetching);
  return block.buildLoop(0, Extent::min(steps, ahead), 1, sums,
                         [&](const Index &step, ValueRange old) {
                           return multiply(done + step, old);
                         });
}

Value ProductEmitter::add(Value a, Value b) {
  return vector::makeArithReduction(block.builder, block.loc,
                                    vector::CombiningKind::ADD, a, b);
}

void ProductEmitter::storeSum(LaneBuilder &lanes, const Point &point,
                              Value sum) {
  if (parts)
    return parts->buffer.store(lanes, Parts::locate(part, space, point), sum);
  auto convert = [&](Value value, Type element) {
    if (lanes.lanes > 1)
      value = lanes.broadcast(value);
    Type type = withElement(value, element);
    if (type == value.getType())
      return value;
    return element.isF32() ? Value(block.create<arith::ExtFOp>(type, value))
                           : Value(block.create<arith::TruncFOp>(type, value));
  };
  linalg::GenericOp reduction = space.reduction;
  ElementEmitter elements(lanes, bindings, point);
  Value init = elements.emit(reduction.getDpsInits()[0], space.reductionAccess);
  sum = add(convert(init, product.getSumType()), sum);
  elements.define(reduction, space.reductionAccess,
                  convert(sum, getElementTypeOrSelf(init)));
  elements.storeResults(space.resultAccess);
}

void ProductEmitter::emitResults(const FlatBuffer &sums) {
  LaneBuilder lanes = block.withLanes(product.resultLanes);
  int64_t width = tiling.columns / lanes.lanes;
  block.forEachInBlock(tiling.rows * width, [&](const Index &vector) {
    Index row, column;
    std::tie(row, column) = block.divide(vector, width);
    Point point = origin;
    Value hasRow = place(block, product.left.own,
                         left.tileNumber * tiling.rows + row, point);
    Value hasColumn = place(lanes, product.right.own,
                            right.tileNumber * width + column, point);
    block.buildIf(block.buildBoth(hasRow, hasColumn), [&] {
      auto load = [&](int64_t slice) {
        return sums.load(lanes, {slice, row, lanes.getLanesOf(column)});
      };
      Value sum = load(0);
      for (int64_t slice : llvm::seq<int64_t>(1, tiling.countSlices()))
        sum = add(sum, load(slice));
      storeSum(lanes, point, sum);
    });
  });
}

void ProductEmitter::emit() {
  Type sumType = product.getSumType();
  std::unique_ptr<TileMultiplier> multiplier =
      product.usesTensorCores()
          ? TileMultiplier::onTensorCores(block, tiling, product)
          : TileMultiplier::onRegisters(block, tiling, sumType);
  Values sums = multiplyAll(*multiplier);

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
  emitResults(shared);
}

void exg::emitProduct(BlockBuilder &block, const KernelSpace &space,
                      const Product &product, const ProductTiling &tiling,
                      const KernelBindings &bindings, const Parts *parts) {
  block.forEachTile(tiling.countTiles(product), [&](const Index &tile) {
    ProductEmitter(block, space, product, tiling, bindings, parts, tile).emit();
  });
}
