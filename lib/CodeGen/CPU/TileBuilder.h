//===- TileBuilder.h - Loops over tiles, and what lies in one ---*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_TILEBUILDER_H
#define EXG_CODEGEN_CPU_TILEBUILDER_H

#include "CodeGen/CPU/Tiling.h"
#include "CodeGen/Elements/Index.h"

namespace mlir::exg {

/// The iterations that one trip of the loops computes, in straight-line code.
struct Tile {
  /// The iterations that one scalar or vector stands for.
  struct Part {
    Point point;
    int64_t lanes = 1;
  };

  /// Row by row.
  SmallVector<Part> parts;
  /// The place of the tile among those of the axis of rows.
  Index rowNumber;
};

class TileBuilder {
public:
  using Values = SmallVector<Value>;
  /// Takes the place of a tile in its run.
  using LoopBody =
      function_ref<Values(const Index &number, ValueRange carried)>;

  TileBuilder(OpBuilder &builder, Location loc, const KernelSpace &space,
              const Tiling &tiling)
      : builder(builder), loc(loc), space(space), tiling(tiling) {}

  LaneBuilder withLanes(int64_t lanes) const { return {builder, loc, lanes}; }
  Value buildConstant(int64_t value) const { return withLanes(1).build(value); }

  /// Builds a loop over `count` tiles, or over those in [`begin`, `end`).
  Values buildLoop(int64_t count, ValueRange carried, LoopBody body) const;
  Values buildLoop(int64_t count, Value begin, Value end, ValueRange carried,
                   LoopBody body) const;

  /// Narrows `tile` to the tile with that `number` in `run` of `axis`.
  Tile enter(const Tile &tile, const Axis &axis, const TileRun &run,
             const Index &number) const;

  OpBuilder &builder;
  Location loc;
  const KernelSpace &space;
  const Tiling &tiling;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_TILEBUILDER_H
