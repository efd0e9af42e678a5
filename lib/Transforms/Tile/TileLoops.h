//===- TileLoops.h - The loops over the tiles of a chain --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_TILELOOPS_H
#define EXG_TRANSFORMS_TILE_TILELOOPS_H

#include "Transforms/Tile/Stretches.h"

namespace mlir::exg {

/// Replaces the members of `chain` by loops, in the place of its root.
void replaceByLoops(const Chain &chain, const Stretches &stretches);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_TILELOOPS_H
