//===- BandLoops.h - The loops over the bands of a chain --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_BANDLOOPS_H
#define EXG_TRANSFORMS_TILE_BANDLOOPS_H

#include "Transforms/Tile/Bands.h"

namespace mlir::exg {

/// Erases the members of `chain`.
void replaceByLoops(const BandedChain &chain);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_BANDLOOPS_H
