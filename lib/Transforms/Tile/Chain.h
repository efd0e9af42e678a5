//===- Chain.h - Deciding which kernels share a loop over tiles -*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_CHAIN_H
#define EXG_TRANSFORMS_TILE_CHAIN_H

#include "Analysis/Extent.h"
#include "Transforms/Tile/Cut.h"

namespace mlir::exg {

/// Kernels whose widths differ by more than this belong to different chains.
constexpr int64_t kMaxWidthRatio = 2;

/// Fewer tiles gain too little to pay for the loop.
constexpr int64_t kMinTiles = 3;

/// The most ops of a chain, and between two of them. These keep the search
/// linear in the size of the block.
constexpr size_t kMaxMembers = 32, kMaxGap = 64;

/// The bytes of the largest tensor in a tile.
struct TileSize {
  int64_t wanted;
  /// A tile may grow to this, where that is faster.
  int64_t most;
};

/// Ops of one block that are all cut alike. Only the results of the last, the
/// *root*, are used outside.
struct Chain {
  /// A tile of a multiple of these rows leaves no lane of a vector idle.
  static constexpr int64_t kLanes = 16;

  /// Returns the chain that ends in `root` and saves the most, if there is one
  /// whose tensors are large beside a tile.
  static std::optional<Chain> find(KernelOp root, TileSize size);

  KernelOp getRoot() const { return cast<KernelOp>(members.back()); }

  /// In the order of the block.
  SmallVector<Operation *> members;
  DenseMap<Operation *, Cut> cuts;
  /// Every dimension that follows is divided into so many equal *shares*.
  int64_t shares = 0;
  int64_t sharesPerTile = 0;

  /// If those dimensions are open, a share is one element of them. The numbers
  /// above are then estimates, and a call computes the true ones.
  struct Open {
    Extent shares, wantedPerTile;
  };
  std::optional<Open> open;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_CHAIN_H
