//===- DotEmitter.cpp - A tile on the dot instructions --------------------===//
//
// One step takes a quad along the depth. It broadcasts four bytes of each row,
// and loads a quad for each column from the panel. The steps that the body
// applies to a byte, as to take half of it, run on those vectors of bytes.
//
// With block scales, each block has integer sums of its own:
//
//   for each block:
//     steps = -(zero point) * (sum of the row's bytes)
//     for each quad: steps += dot(data, weights)
//     sum += float(steps) * scales
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/DotEmitter.h"

#include "Analysis/Bounds.h"
#include "CodeGen/CPU/DotInstructions.h"
#include "CodeGen/CPU/Prefetches.h"
#include "IR/Marks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include <numeric>

using namespace mlir;
using namespace mlir::exg;

using Values = TileBuilder::Values;

namespace {
class DotEmitter : TileBuilder {
public:
  DotEmitter(const TileBuilder &tiles, const KernelBindings &bindings,
             const Tile &tile);

  Values emit(const Tile &tile, ValueRange sums);

private:
  using Step = function_ref<Values(const Tile &, ValueRange sums)>;

  /// Emits the loops [`dim`, `end`), with `width` terms along that of the quads
  /// in each step.
  Values emitLoops(unsigned dim, unsigned end, int64_t width, const Tile &tile,
                   ValueRange sums, Step step);
  Values emitQuadLoops(const Tile &tile, ValueRange sums);
  Values emitQuadStep(const Tile &tile, ValueRange sums);
  Values emitBlock(const Tile &tile, ValueRange sums);
  Values emitRowSums(const Tile &tile);

  /// Returns `count` neighbours along the quads' loop of `value`, a scalar of
  /// the data.
  Value emitAlongDepth(const Tile::Part &part, Value value, int64_t count);
  /// Returns the four bytes of a row, as they are stored, as an `i32`.
  Value emitDataWord(const Tile::Part &part);
  Quads emitWeights(const Tile::Part &part);
  /// Takes the steps from the bytes that `side` has `stored` to its integers.
  Value emitIntegers(const DotProduct::Side &side, const Tile::Part &part,
                     Value stored);
  Value emitInBody(const Tile::Part &part, Value value);
  Value buildSplat(const Tile::Part &part, Type element, int64_t value) {
    return createScalarOrSplatConstant(
        builder, loc, VectorType::get(part.lanes, element), value);
  }

  const KernelBindings &bindings;
  const DotProduct &dot;
  TargetDescription target;
  /// The dimension of the space that the quads lie along, and the first that
  /// lies within a block.
  unsigned quadDim, blockEnd;
  /// The parts of each row.
  size_t numColumns;
  bool flipsWeights, pairsFit;
};
} // namespace

DotEmitter::DotEmitter(const TileBuilder &tiles, const KernelBindings &bindings,
                       const Tile &tile)
    : TileBuilder(tiles), bindings(bindings), dot(*tiling.dot),
      target(TargetDescription::of(space.reduction)),
      blockEnd(space.numParallelDims + dot.numBlockLoops),
      numColumns(tile.parts.size() / tile.numRows),
      flipsWeights(!dot.suitsSigns(target)) {
  LoopNest nest = *LoopNest::get(space.reduction);
  quadDim = nest.getLoopsAt(space.reductionAccess).getDimPosition(dot.loop);
  pairsFit =
      space.reduction->hasAttr(kPairsFitAttrName) ||
      (!flipsWeights && 2 * findMostMagnitude(dot.data.extended) *
                                findMostMagnitude(dot.weights.extended) <=
                            INT16_MAX);
}

Values DotEmitter::emitLoops(unsigned dim, unsigned end, int64_t width,
                             const Tile &tile, ValueRange sums, Step step) {
  // A block of 32 terms becomes straight code. Without scales, a tile has too
  // many sums for the loads of several steps to stay in registers.
  constexpr int64_t kMaxUnrolledSteps = 8;
  if (dim == end)
    return step(tile, sums);
  int64_t stride = dim == quadDim ? width : 1;
  int64_t trips = space.extents[dim] / stride;
  auto body = [&](const Index &number, ValueRange carried) {
    Tile inner = tile;
    for (Tile::Part &part : inner.parts)
      part.point[dim] = number * stride;
    return emitLoops(dim + 1, end, width, inner, carried, step);
  };
  double steps =
      llvm::product_of(ArrayRef(space.extents).drop_front(dim), 1.0) /
      (dim <= quadDim ? width : 1);
  if (steps > (tiling.unrolls && dot.isScaled() ? kMaxUnrolledSteps : 1))
    return buildLoop({0, 1, trips, trips}, sums, body);
  Values carried = sums;
  for (int64_t number : llvm::seq(trips))
    carried = body(number, carried);
  return carried;
}

//===----------------------------------------------------------------------===//
// Quads
//===----------------------------------------------------------------------===//

Value DotEmitter::emitAlongDepth(const Tile::Part &part, Value value,
                                 int64_t count) {
  Point point = part.getFirstLane();
  point[quadDim] = point[quadDim] + Index::lane();
  LaneBuilder lanes = withLanes(count);
  return lanes.broadcast(
      ElementEmitter(lanes, bindings, point)
          .emitInBody(space.reduction, space.reductionAccess, value));
}

Value DotEmitter::emitDataWord(const Tile::Part &part) {
  linalg::GenericOp op = space.reduction;
  Value bytes =
      emitAlongDepth(part, op.getMatchingBlockArgument(dot.data.input), kQuad);
  Value word = vector::BitCastOp::create(
      builder, loc, VectorType::get(1, builder.getI32Type()), bytes);
  return vector::ExtractOp::create(builder, loc, word, 0);
}

Value DotEmitter::emitIntegers(const DotProduct::Side &side,
                               const Tile::Part &part, Value stored) {
  Point point = part.getFirstLane();
  LaneBuilder bytes = withLanes(part.lanes * kQuad);
  ElementEmitter elements(bytes, bindings, point);
  elements.define(side.input->get(),
                  getAccess(*side.input, space.reductionAccess), stored);
  return elements.emitInBody(space.reduction, space.reductionAccess,
                             side.integer);
}

Quads DotEmitter::emitWeights(const Tile::Part &part) {
  Point point = part.getFirstLane();
  LaneBuilder bytes = withLanes(part.lanes * kQuad);
  AffineMap access = getAccess(*dot.weights.input, space.reductionAccess);
  SmallVector<Index> first = bindings.locate(bytes, access, point);
  // The quads of neighbouring columns follow each other.
  first.back() = Index::lane();
  Value quads = emitIntegers(
      dot.weights, part,
      bindings.inputs.at(dot.weights.input->get()).load(bytes, first));
  if (flipsWeights)
    quads = bytes.create<arith::XOrIOp>(
        quads,
        createScalarOrSplatConstant(builder, loc, quads.getType(), INT8_MIN));
  bool isUnsigned = dot.weights.isUnsigned;
  return {quads, target.canDot(dot.data.isUnsigned, isUnsigned) ? isUnsigned
                                                                : !isUnsigned};
}

Values DotEmitter::emitQuadStep(const Tile &tile, ValueRange sums) {
  emitNextPanelFetch(*this, bindings, tile, kQuad);
  auto weights = llvm::map_to_vector(
      ArrayRef(tile.parts).take_front(numColumns),
      [&](const Tile::Part &part) { return emitWeights(part); });
  Values next;
  Value word;
  for (auto [position, part] : llvm::enumerate(tile.parts)) {
    LaneBuilder lanes = withLanes(part);
    Quads own = weights[position % numColumns];
    if (position % numColumns == 0)
      word = emitDataWord(part);
    Value data = lanes.create<vector::BitCastOp>(own.bytes.getType(),
                                                 lanes.broadcast(word));
    next.push_back(
        buildDot(lanes, target, sums[position],
                 {emitIntegers(dot.data, part, data), dot.data.isUnsigned}, own,
                 pairsFit));
  }
  return next;
}

Values DotEmitter::emitQuadLoops(const Tile &tile, ValueRange sums) {
  return emitLoops(blockEnd, space.extents.size(), kQuad, tile, sums,
                   [&](const Tile &inner, ValueRange carried) {
                     return emitQuadStep(inner, carried);
                   });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

Value DotEmitter::emitInBody(const Tile::Part &part, Value value) {
  LaneBuilder lanes = withLanes(part);
  return lanes.broadcast(
      ElementEmitter(lanes, bindings, part.point)
          .emitInBody(space.reduction, space.reductionAccess, value));
}

/// Returns for each row the sum of its data in this block, as a scalar.
Values DotEmitter::emitRowSums(const Tile &tile) {
  int64_t width = std::gcd(space.extents[quadDim], target.dotBytes / kQuad);
  Tile rows;
  for (size_t first = 0; first < tile.parts.size(); first += numColumns)
    rows.parts.push_back({tile.parts[first].point, width});
  Values sums(rows.parts.size(),
              buildSplat(rows.parts.front(), builder.getI32Type(), 0));
  sums =
      emitLoops(blockEnd, space.extents.size(), width, rows, sums,
                [&](const Tile &inner, ValueRange carried) {
                  Values next;
                  for (auto [row, sum] : llvm::zip_equal(inner.parts, carried))
                    next.push_back(arith::AddIOp::create(
                        builder, loc, sum,
                        emitAlongDepth(row, dot.data.extended, width)));
                  return next;
                });
  for (Value &sum : sums)
    sum = vector::ReductionOp::create(builder, loc, vector::CombiningKind::ADD,
                                      sum);
  return sums;
}

Values DotEmitter::emitBlock(const Tile &tile, ValueRange sums) {
  bool hasZeroPoint = dot.weights.zeroPoint || flipsWeights;
  Values rowSums = hasZeroPoint ? emitRowSums(tile) : Values(), steps;
  for (auto [position, part] : llvm::enumerate(tile.parts)) {
    LaneBuilder lanes = withLanes(part);
    int64_t flipOffset = dot.weights.isUnsigned ? 128 : -128;
    Value start =
        buildSplat(part, builder.getI32Type(), flipsWeights ? flipOffset : 0);
    if (dot.weights.zeroPoint)
      start = lanes.create<arith::SubIOp>(
          start, emitInBody(part, dot.weights.zeroPoint));
    if (hasZeroPoint)
      start = lanes.create<arith::MulIOp>(
          start, lanes.broadcast(rowSums[position / numColumns]));
    steps.push_back(start);
  }
  steps = emitQuadLoops(tile, steps);

  constexpr auto kFuse = arith::FastMathFlags::contract;
  Values next;
  for (auto [part, sum, whole] : llvm::zip_equal(tile.parts, sums, steps)) {
    LaneBuilder lanes = withLanes(part);
    Value term = lanes.create<arith::SIToFPOp>(sum.getType(), whole);
    for (Value scale : {dot.weights.scale, dot.data.scale})
      if (scale)
        term =
            lanes.create<arith::MulFOp>(term, emitInBody(part, scale), kFuse);
    next.push_back(lanes.create<arith::AddFOp>(sum, term, kFuse));
  }
  return next;
}

Values DotEmitter::emit(const Tile &tile, ValueRange sums) {
  // The instructions know no scalars.
  Values vectors;
  for (auto [part, sum] : llvm::zip_equal(tile.parts, sums))
    vectors.push_back(withLanes(part).broadcast(sum));
  auto block = [&](const Tile &inner, ValueRange carried) {
    return emitBlock(inner, carried);
  };
  vectors = dot.isScaled() ? emitLoops(space.numParallelDims, blockEnd, 1, tile,
                                       vectors, block)
                           : emitQuadLoops(tile, vectors);
  for (auto [part, sum] : llvm::zip_equal(tile.parts, vectors))
    if (part.lanes == 1)
      sum = vector::ExtractOp::create(builder, loc, sum, 0);
  return vectors;
}

Values exg::emitDots(const TileBuilder &tiles, const KernelBindings &bindings,
                     const Tile &tile, ValueRange sums) {
  return DotEmitter(tiles, bindings, tile).emit(tile, sums);
}
