//===- TileBuilder.cpp - Loops over tiles, and what lies in one -----------===//

#include "CodeGen/CPU/TileBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

using Values = TileBuilder::Values;

Values TileBuilder::buildLoop(int64_t count, ValueRange carried,
                              LoopBody body) const {
  if (count == 1)
    return body(0, carried);
  Value begin = buildConstant(0), end = buildConstant(count);
  return buildLoop(count, begin, end, carried, body);
}

Values TileBuilder::buildLoop(int64_t count, Value begin, Value end,
                              ValueRange carried, LoopBody body) const {
  auto loop = scf::ForOp::create(
      builder, loc, begin, end, buildConstant(1), carried,
      [&](OpBuilder &, Location, Value counter, ValueRange values) {
        Index number = count == 1 ? 0 : Index::of(counter, count);
        scf::YieldOp::create(builder, loc, body(number, values));
      });
  return loop.getResults();
}

Tile TileBuilder::enter(const Tile &tile, const Axis &axis, const TileRun &run,
                        const Index &number) const {
  Index start = number * run.width + run.start;
  Tile inner{{}, tile.rowNumber};
  auto add = [&](Tile::Part part, const Index &flat) {
    withLanes(part.lanes)
        .delinearize(flat, axis.dims, space.extents, part.point);
    inner.parts.push_back(std::move(part));
  };
  if (axis.role != Axis::Role::Lanes) {
    for (int64_t row : llvm::seq(run.width))
      for (const Tile::Part &part : tile.parts)
        add(part, start + row);
    return inner;
  }
  for (const Tile::Part &part : tile.parts) {
    for (int64_t done = 0; done < run.width;) {
      int64_t lanes = limitLanes(run.width - done, tiling.registerLanes);
      add({part.point, lanes}, start + done + (lanes > 1 ? Index::lane() : 0));
      done += lanes;
    }
  }
  return inner;
}
