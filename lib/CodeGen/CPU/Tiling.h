//===- Tiling.h - Deciding how the loops of a kernel run --------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_TILING_H
#define EXG_CODEGEN_CPU_TILING_H

#include "Analysis/DotProduct.h"
#include "Analysis/KernelSpace.h"
#include "Target/Target.h"

namespace mlir::exg {

/// `count` tiles of `width` iterations each, from `start` on.
struct TileRun {
  int64_t start;
  int64_t width;
  int64_t count;
};

/// One generated loop, over one or more dimensions of the kernel's space.
struct Axis {
  /// What the iterations of a tile become.
  enum class Role { Single, Rows, Lanes };

  int64_t countTiles() const;

  Role role = Role::Single;
  /// Flattened into one range, the last varying fastest.
  SmallVector<unsigned> dims;
  /// The full tiles, then the remainders. Each run gets code for its exact
  /// width.
  SmallVector<TileRun> runs;
  /// If this is set, a call counts the tiles: each run takes as many as fit
  /// into what is left. The runs give only their widths, and typical counts.
  std::optional<Extent> openExtent = std::nullopt;
  /// Whether the last tile of an open axis is a vector that may be partly
  /// masked.
  bool isMasked = false;
};

/// Returns how many of `wanted` lanes to put in one vector. LLVM keeps a vector
/// of several registers whole only at a power of two.
inline int64_t limitLanes(int64_t wanted, int64_t registerLanes) {
  if (registerLanes == 1)
    return 1;
  return wanted > registerLanes ? llvm::bit_floor<uint64_t>(wanted) : wanted;
}

/// Every valid tiling computes the same elements; only the order of a sum along
/// `reductionLanes` differs.
struct Tiling {
  /// Fetches the next panel of packed weights, a little in each step of the
  /// reduction, while the tiles of rows work on this one.
  struct Prefetch {
    TensorAccess weights;
    /// In elements.
    int64_t panelSize, perStep;
    /// If the rows are open, the number of their tiles that share the work.
    std::optional<int64_t> rowTiles;
  };

  /// Returns the axis that is just the first loop with several trips.
  std::optional<unsigned> findRowAxis(const KernelSpace &space) const;

  /// The elements of the widest type that one register holds.
  int64_t registerLanes;
  /// The parallel loops, outermost first.
  SmallVector<Axis> axes = {};
  /// Whether short loops become straight code.
  bool unrolls = true;
  /// So many parts of a tile take turns in the ops after the reduction.
  size_t interleavedParts = 1;
  /// Set if vectors lie along a reduction loop. Lanes among `axes` then only
  /// serve the ops that follow the reduction.
  std::optional<Axis> reductionLanes = {};
  /// Whether a reduction may round its lanes up to a power of two.
  bool readsPanelPadding = false;
  /// Set if the reduction runs on the dot instructions.
  std::optional<DotProduct> dot = {};
  std::optional<Prefetch> prefetch = {};
  /// What the ops after the reduction read, to be fetched while that runs.
  SmallVector<TensorAccess, 1> earlyFetches = {};
  /// Inputs whose neighbours lie along the rows of a tile. A square tile loads
  /// them so, and transposes them in registers.
  SmallVector<TensorAccess, 1> transposedInputs = {};
  /// Reads of pads that lie a few lanes off the vectors of their source. Such a
  /// load would span two cache lines, so these are shifted in registers.
  SmallVector<std::pair<TensorAccess, int64_t>, 0> shiftedPads = {};
  /// Each task takes an equal share of the tiles of `axes[sharedAxis]`.
  Extent tasks = 1;
  unsigned sharedAxis = 0;
};

/// `kernel` is in value form, on buffers.
Tiling chooseTiling(KernelOp kernel, const KernelSpace &space,
                    const TargetDescription &target);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_TILING_H
