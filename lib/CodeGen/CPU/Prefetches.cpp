//===- Prefetches.cpp - Asking for what a tile will read ------------------===//

#include "CodeGen/CPU/Prefetches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

static void fetch(LaneBuilder scalars, const KernelBindings &bindings,
                  const TensorAccess &access, const Point &point,
                  const Index &distance, int64_t count) {
  SmallVector<Index> indices = bindings.locate(scalars, access.map, point);
  bindings.inputs.at(access.tensor).prefetch(scalars, indices, distance, count);
}

void exg::emitEarlyFetches(const TileBuilder &tiles,
                           const KernelBindings &bindings, const Tile &tile) {
  for (const TensorAccess &access : tiles.tiling.earlyFetches)
    for (const Tile::Part &part : tile.parts)
      fetch(tiles.withLanes(1), bindings, access, part.getFirstLane(), 0,
            part.lanes);
}

void exg::emitNextPanelFetch(const TileBuilder &tiles,
                             const KernelBindings &bindings, const Tile &tile,
                             int64_t terms) {
  if (!tiles.tiling.prefetch)
    return;
  const Tiling::Prefetch &prefetch = *tiles.tiling.prefetch;
  // One open row is likely a call's only one, and then the weights are a steady
  // stream that a fetch would only disturb.
  if (prefetch.rowTiles && tile.numRows == 1)
    return;
  Point panelStart = tile.parts.front().getFirstLane();
  Index step = tile.rowNumber;
  LaneBuilder scalars = tiles.withLanes(1);
  if (prefetch.rowTiles)
    step = Index::of(
        scalars.create<arith::MinUIOp>(scalars.build(step),
                                       scalars.build(*prefetch.rowTiles - 1)),
        *prefetch.rowTiles);
  for (auto [dim, index] : llvm::enumerate(panelStart))
    if (tiles.space.isReductionDim(dim) &&
        prefetch.weights.map.isFunctionOfDim(dim))
      step = step * tiles.space.extents[dim] + std::exchange(index, 0);
  fetch(scalars, bindings, prefetch.weights, panelStart,
        step * prefetch.perStep + prefetch.panelSize, prefetch.perStep * terms);
}
