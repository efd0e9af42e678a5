//===- TileBuilder.cpp - Loops over tiles, and what lies in one -----------===//

#include "CodeGen/CPU/TileBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

using Values = TileBuilder::Values;

SmallVector<PlacedRun, 0> TileBuilder::place(const Axis &axis) const {
  if (!axis.openExtent)
    return llvm::map_to_vector<0>(axis.runs, [](const TileRun &run) {
      return PlacedRun{run.start, run.width, run.count, run.count};
    });

  // Each start stays a sum of whole tiles, which shows the panel that it is in.
  LaneBuilder scalars = withLanes(1);
  Index left = scalars.evaluate(*axis.openExtent), start;
  Value end = scalars.build(left);
  SmallVector<PlacedRun, 0> runs;
  for (const TileRun &run : axis.runs) {
    bool isMasked = axis.isMasked && &run == &axis.runs.back();
    auto [count, rest] =
        scalars.divide(left + (isMasked ? run.width - 1 : 0), run.width);
    int64_t most = runs.empty() ? Index::kOpen : scalars.getRange(count).second;
    runs.push_back({start, run.width, count, most, isMasked ? end : nullptr});
    start = start + count * run.width;
    left = rest;
  }
  return runs;
}

Values TileBuilder::buildLoop(const PlacedRun &run, ValueRange carried,
                              LoopBody body) const {
  if (run.count.isConstant() && run.count.constant == 1)
    return body(0, carried);
  Value begin = buildConstant(0), end = withLanes(1).build(run.count);
  return buildLoop(run, begin, end, carried, body);
}

Values TileBuilder::buildLoop(const PlacedRun &run, Value begin, Value end,
                              ValueRange carried, LoopBody body) const {
  auto loop = scf::ForOp::create(
      builder, loc, begin, end, buildConstant(1), carried,
      [&](OpBuilder &, Location, Value counter, ValueRange values) {
        Index number = run.most == 1 ? 0 : Index::of(counter, run.most);
        scf::YieldOp::create(builder, loc, body(number, values));
      });
  return loop.getResults();
}

/// Moves `point` on to the next iteration of `dims`, as an odometer does.
static void advance(LaneBuilder scalars, ArrayRef<unsigned> dims,
                    const KernelSpace &space, Point &point) {
  Value zero = scalars.build(0), carry = scalars.build(1);
  for (unsigned dim : llvm::reverse(dims)) {
    Value next =
        scalars.create<arith::AddIOp>(scalars.build(point[dim]), carry);
    if (dim != dims.front()) {
      Value end = scalars.build(scalars.evaluate(space.exactExtents[dim]));
      Value wraps =
          scalars.create<arith::CmpIOp>(arith::CmpIPredicate::eq, next, end);
      next = scalars.create<arith::SelectOp>(wraps, zero, next);
      carry = scalars.create<arith::IndexCastUIOp>(zero.getType(), wraps);
    }
    point[dim] =
        Index::of(next, space.isOpen(dim) ? Index::kOpen : space.extents[dim]);
  }
}

Tile TileBuilder::enter(const Tile &tile, const Axis &axis,
                        const PlacedRun &run, const Index &number) const {
  Index start = number * run.width + run.start;
  Value mask;
  if (run.maskedEnd) {
    Value left = arith::SubIOp::create(builder, loc, run.maskedEnd,
                                       withLanes(1).build(start));
    mask = vector::CreateMaskOp::create(
        builder, loc, VectorType::get(run.width, builder.getI1Type()), left);
  }
  Tile inner{{},
             tile.rowNumber,
             axis.role == Axis::Role::Rows ? run.width : tile.numRows};

  if (axis.role != Axis::Role::Lanes) {
    // A division by an open extent is too slow to do for each row.
    bool counts =
        axis.dims.size() > 1 &&
        !space.countTrips(ArrayRef(axis.dims).drop_front()).getConstant();
    Point place(space.extents.size());
    for (int64_t row : llvm::seq(run.width)) {
      if (counts && row != 0)
        advance(withLanes(1), axis.dims, space, place);
      else
        withLanes(1).delinearize(start + row, axis.dims, space.exactExtents,
                                 place);
      for (const Tile::Part &part : tile.parts) {
        Point &point = inner.parts.emplace_back(part).point;
        for (unsigned dim : axis.dims)
          point[dim] = place[dim];
      }
    }
    return inner;
  }
  for (const Tile::Part &part : tile.parts) {
    for (int64_t done = 0; done < run.width;) {
      int64_t lanes = limitLanes(run.width - done, tiling.registerLanes);
      Tile::Part &vector =
          inner.parts.emplace_back(Tile::Part{part.point, lanes, mask});
      withLanes(lanes).delinearize(start + done +
                                       (lanes > 1 ? Index::lane() : 0),
                                   axis.dims, space.exactExtents, vector.point);
      done += lanes;
    }
  }
  return inner;
}
