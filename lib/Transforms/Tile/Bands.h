//===- Bands.h - Deciding which windows share a loop ------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_BANDS_H
#define EXG_TRANSFORMS_TILE_BANDS_H

#include "Transforms/Tile/Chain.h"
#include "Transforms/Tile/Rows.h"

namespace mlir::exg {

/// Some rows of the last of several ops, and those of the others that they
/// need.
struct Band {
  /// One for each member.
  SmallVector<Rows> rows;
  /// So many bands in a row are like this one, but for their place.
  int64_t count = 1;
};

/// Ops of one block with windows between them. Only the result of the last is
/// used outside.
struct BandedChain {
  /// Returns the chain that ends in `root`, if that keeps a large tensor in the
  /// cache for little further work.
  static std::optional<BandedChain> find(KernelOp root, TileSize size);

  /// In the order of the block.
  SmallVector<Operation *> members;
  /// These cover the last result.
  SmallVector<Band, 0> bands;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_BANDS_H
