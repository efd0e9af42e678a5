//===- ReductionEmitter.cpp - The reduction loops of one tile -------------===//
//
// Each part of a tile has its accumulators, which the reduction's loops carry.
// The tiling chooses between two uses of a vector:
//
// - *In lanes*: each lane accumulates a different result, as the columns of a
//   matrix product do. Nothing is reordered.
// - *Across lanes*: the lanes take neighbouring terms of one result, as in the
//   sum of a row, and are combined at the end. The reduction must have one
//   associative op.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/ReductionEmitter.h"

#include "Analysis/Indexing.h"
#include "Analysis/Sums.h"
#include "CodeGen/CPU/DotEmitter.h"
#include "CodeGen/CPU/Prefetches.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

using Values = SmallVector<Value>;

namespace {
class ReductionEmitter : TileBuilder {
public:
  ReductionEmitter(const TileBuilder &tiles, const KernelBindings &bindings)
      : TileBuilder(tiles), bindings(bindings) {}

  Values emitInits(const Tile &tile);

  /// Each lane has a result of its own.
  Values emitInLanes(const Tile &tile, Values sums);
  /// The lanes share the work of each result.
  Values emitAcrossLanes(const Tile &tile, Values sums);

private:
  Values emitLoops(unsigned dim, const Tile &tile, const PlacedRun *laneRun,
                   ValueRange sums);
  Values emitStep(const Tile &tile, ValueRange sums);

  Values emitPartialSums(const Tile &rows);
  Value combine(Value lhs, Value rhs);
  Value combineLanes(Value partials, Value sum);
  Value combineLanesOfEach(Values partials);

  const KernelBindings &bindings;
};
} // namespace

static int64_t countLanes(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

/// Drops the last lanes of `vector`, or appends the first lane of `filler`.
static Value resize(LaneBuilder builder, Value vector, Value filler) {
  int64_t lanes = countLanes(vector);
  if (lanes == builder.lanes)
    return vector;
  SmallVector<int64_t> mask;
  for (int64_t lane : llvm::seq(builder.lanes))
    mask.push_back(std::min(lane, lanes));
  return builder.create<vector::ShuffleOp>(vector, filler, mask);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Values ReductionEmitter::emitInits(const Tile &tile) {
  linalg::GenericOp op = space.reduction;
  Values sums;
  for (const Tile::Part &part : tile.parts) {
    LaneBuilder lanes = withLanes(part);
    ElementEmitter elements(lanes, bindings, part.point);
    for (Value init : op.getDpsInits()) {
      Value first = elements.emit(init, space.reductionAccess);
      sums.push_back(part.lanes > 1 ? lanes.broadcast(first) : first);
    }
  }
  return sums;
}

Values ReductionEmitter::emitStep(const Tile &tile, ValueRange sums) {
  emitNextPanelFetch(*this, bindings, tile, 1);
  size_t count = sums.size() / tile.parts.size();
  Values next;
  for (const Tile::Part &part : tile.parts) {
    LaneBuilder lanes = withLanes(part);
    for (Value sum : ElementEmitter(lanes, bindings, part.point)
                         .emitBody(space.reduction, space.reductionAccess,
                                   sums.slice(next.size(), count))) {
      sum = part.lanes > 1 ? lanes.broadcast(sum) : sum;
      // The lanes beyond the end of a reduction have no term.
      if (part.mask && tiling.reductionLanes)
        sum = lanes.create<arith::SelectOp>(part.mask, sum, sums[next.size()]);
      next.push_back(sum);
    }
  }
  return next;
}

/// Emits the reduction loops from `dim` inward.
Values ReductionEmitter::emitLoops(unsigned dim, const Tile &tile,
                                   const PlacedRun *laneRun, ValueRange sums) {
  // An innermost loop this short spends as much on itself as on its body.
  constexpr int64_t kMaxUnrolledTrips = 7;
  if (dim == space.extents.size())
    return emitStep(tile, sums);

  bool hasLanes = laneRun && tiling.reductionLanes->dims.front() == dim;
  Axis axis{hasLanes ? Axis::Role::Lanes : Axis::Role::Single, {dim}, {}};
  PlacedRun run =
      hasLanes
          ? *laneRun
          : PlacedRun{0, 1, withLanes(1).evaluate(space.exactExtents[dim]),
                      space.isOpen(dim) ? Index::kOpen : space.extents[dim]};
  auto body = [&](const Index &number, ValueRange carried) {
    return emitLoops(dim + 1, enter(tile, axis, run, number), laneRun, carried);
  };
  if (dim + 1 < space.extents.size() || !run.count.isConstant() ||
      run.most > (tiling.unrolls ? kMaxUnrolledTrips : 1))
    return buildLoop(run, sums, body);
  Values carried = sums;
  for (int64_t number : llvm::seq(run.most))
    carried = body(number, carried);
  return carried;
}

Values ReductionEmitter::emitInLanes(const Tile &tile, Values sums) {
  if (!tiling.readsPanelPadding)
    return emitLoops(space.numParallelDims, tile, nullptr, sums);
  Tile padded = tile;
  for (auto [part, sum] : llvm::zip_equal(padded.parts, sums)) {
    part.lanes = llvm::bit_ceil<uint64_t>(part.lanes);
    part.mask = nullptr;
    sum = resize(withLanes(part.lanes), sum, sum);
  }
  sums = tiling.dot ? emitDots(*this, bindings, padded, sums)
                    : emitLoops(space.numParallelDims, padded, nullptr, sums);
  for (auto [part, sum] : llvm::zip_equal(tile.parts, sums))
    sum = resize(withLanes(part.lanes), sum, sum);
  return sums;
}

//===----------------------------------------------------------------------===//
// Sums across lanes
//===----------------------------------------------------------------------===//

/// An extreme may be either zero, which spares most of its instructions.
static arith::FastMathFlags getZeroFlags(Operation *combiner) {
  return isa<arith::MaximumFOp, arith::MinimumFOp>(combiner)
             ? arith::FastMathFlags::nsz
             : arith::FastMathFlags::none;
}

Value ReductionEmitter::combine(Value lhs, Value rhs) {
  Operation *combiner = findAssociativeCombiner(space.reduction);
  return vector::makeArithReduction(
      builder, loc, *linalg::getCombinerOpKind(combiner), lhs, rhs,
      builder.getAttr<arith::FastMathFlagsAttr>(getZeroFlags(combiner)));
}

Value ReductionEmitter::combineLanes(Value partials, Value sum) {
  if (!isa<VectorType>(partials.getType()))
    return combine(sum, partials);
  Operation *combiner = findAssociativeCombiner(space.reduction);
  int64_t lanes = countLanes(partials);
  if (!isa<arith::AddFOp, arith::MulFOp>(combiner) ||
      !llvm::isPowerOf2_64(lanes) || lanes > tiling.registerLanes)
    return vector::ReductionOp::create(
        builder, loc, *linalg::getCombinerOpKind(combiner), partials, sum,
        arith::FastMathFlags::reassoc | getZeroFlags(combiner));

  // Rounds as `combineLanesOfEach` does, so that a result does not depend on
  // how many rows are computed with it.
  for (int64_t bit = 1; bit < lanes; bit *= 2) {
    auto neighbours = llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t lane) { return lane ^ bit; });
    partials =
        combine(partials, vector::ShuffleOp::create(builder, loc, partials,
                                                    partials, neighbours));
  }
  return combine(sum, vector::ExtractOp::create(builder, loc, partials, 0));
}

/// Returns a vector with the result of each of `partials`, of which there are
/// as many as each has lanes. Every round halves their number.
Value ReductionEmitter::combineLanesOfEach(Values partials) {
  int64_t lanes = partials.size();
  for (int64_t bit = 1; bit < lanes; bit *= 2) {
    SmallVector<int64_t> own, neighbours;
    for (int64_t lane : llvm::seq(lanes)) {
      own.push_back(lane + (lane & bit ? lanes : 0));
      neighbours.push_back(own.back() ^ bit);
    }
    Values merged;
    for (size_t k = 0; k < partials.size(); k += 2) {
      auto pick = [&](ArrayRef<int64_t> mask) -> Value {
        return vector::ShuffleOp::create(builder, loc, partials[k],
                                         partials[k + 1], mask);
      };
      Value lhs = pick(own);
      merged.push_back(combine(lhs, pick(neighbours)));
    }
    partials = std::move(merged);
  }
  return partials.front();
}

/// Returns a vector for each of `rows`, whose lanes make up its result.
Values ReductionEmitter::emitPartialSums(const Tile &rows) {
  Value neutral = arith::ConstantOp::create(
      builder, loc,
      *arith::getNeutralElement(findAssociativeCombiner(space.reduction)));
  Values partials;
  for (const PlacedRun &run : place(*tiling.reductionLanes)) {
    LaneBuilder lanes = withLanes(run.width);
    Value neutrals = lanes.broadcast(neutral);
    Values sums = emitLoops(
        space.numParallelDims, rows, &run,
        Values(rows.parts.size(), run.width > 1 ? neutrals : neutral));
    if (partials.empty()) {
      partials = std::move(sums);
      continue;
    }
    // The first run is the widest.
    for (auto [partial, sum] : llvm::zip_equal(partials, sums))
      partial = combine(partial, resize(withLanes(countLanes(partial)),
                                        lanes.broadcast(sum), neutrals));
  }
  return partials;
}

Values ReductionEmitter::emitAcrossLanes(const Tile &tile, Values sums) {
  for (auto [part, sum] : llvm::zip_equal(tile.parts, sums)) {
    Tile rows;
    for (int64_t lane : llvm::seq(part.lanes))
      rows.parts.push_back({llvm::map_to_vector(
          part.point, [&](const Index &index) { return index.atLane(lane); })});
    Values partials = emitPartialSums(rows);
    if (part.lanes == 1) {
      sum = combineLanes(partials.front(), sum);
    } else if (part.lanes == countLanes(partials.front()) &&
               llvm::isPowerOf2_64(part.lanes)) {
      sum = combine(sum, combineLanesOfEach(partials));
    } else {
      for (auto [lane, partial] : llvm::enumerate(partials))
        partial = combineLanes(
            partial, vector::ExtractOp::create(builder, loc, sum, lane));
      sum =
          vector::FromElementsOp::create(builder, loc, sum.getType(), partials);
    }
  }
  return sums;
}

Values exg::emitReduction(const TileBuilder &tiles,
                          const KernelBindings &bindings, const Tile &tile) {
  ReductionEmitter emitter(tiles, bindings);
  Values inits = emitter.emitInits(tile);
  emitEarlyFetches(tiles, bindings, tile);
  return tiles.tiling.reductionLanes ? emitter.emitAcrossLanes(tile, inits)
                                     : emitter.emitInLanes(tile, inits);
}
