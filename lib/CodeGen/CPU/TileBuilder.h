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
    Point getFirstLane() const {
      return llvm::map_to_vector(
          point, [](const Index &index) { return index.atLane(0); });
    }

    Point point;
    int64_t lanes = 1;
    /// The lanes that exist, unless all do.
    Value mask = nullptr;
  };

  /// Row by row.
  SmallVector<Part> parts;
  /// The place of the tile among those of the axis of rows.
  Index rowNumber;
  int64_t numRows = 1;
};

/// A run of tiles, as the generated code knows it.
struct PlacedRun {
  Index start;
  int64_t width;
  Index count;
  /// A bound on `count`.
  int64_t most;
  /// The end of the axis, if a tile may reach beyond it.
  Value maskedEnd = nullptr;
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
  LaneBuilder withLanes(const Tile::Part &part) const {
    return {builder, loc, part.lanes, part.mask};
  }
  Value buildConstant(int64_t value) const { return withLanes(1).build(value); }

  SmallVector<PlacedRun, 0> place(const Axis &axis) const;

  /// Builds a loop over the tiles of `run`, or over those in [`begin`, `end`).
  Values buildLoop(const PlacedRun &run, ValueRange carried,
                   LoopBody body) const;
  Values buildLoop(const PlacedRun &run, Value begin, Value end,
                   ValueRange carried, LoopBody body) const;

  /// Narrows `tile` to the tile with that `number` in `run` of `axis`.
  Tile enter(const Tile &tile, const Axis &axis, const PlacedRun &run,
             const Index &number) const;

  OpBuilder &builder;
  Location loc;
  const KernelSpace &space;
  const Tiling &tiling;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_TILEBUILDER_H
