//===- Stretches.h - Deciding which tiles share their code ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_STRETCHES_H
#define EXG_TRANSFORMS_TILE_STRETCHES_H

#include "Transforms/Tile/Chain.h"

namespace mlir::exg {

/// Neighbouring tiles of one size.
struct Stretch {
  /// In shares of the chain.
  int64_t begin, end, sharesPerTile;
  /// The keys that these tiles must look at. All later ones are hidden.
  int64_t visibleKeys;
};

/// All tiles of a chain, in order.
struct Stretches {
  static Stretches plan(const Chain &chain);

  SmallVector<Stretch> list;
  /// The *keys* are the trips of the reductions that a mask shortens. Without
  /// such a mask there is one.
  int64_t keys = 1;
  /// For the members that do less if there are fewer keys.
  DenseMap<Operation *, Cut> keyCuts;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_STRETCHES_H
