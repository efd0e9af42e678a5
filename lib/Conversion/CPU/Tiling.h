//===- Tiling.h - Deciding how the loops of a kernel run --------*- C++ -*-===//

#ifndef EXG_CONVERSION_CPU_TILING_H
#define EXG_CONVERSION_CPU_TILING_H

#include "Analysis/KernelSpace.h"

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

  Role role = Role::Single;
  /// Flattened into one range, the last varying fastest.
  SmallVector<unsigned> dims;
  /// The full tiles, then the remainders. Shapes are static, so each run gets
  /// code for its exact width and nothing is masked.
  SmallVector<TileRun> runs;
};

/// Every valid tiling computes the same elements; only the order of a sum along
/// `reductionLanes` differs.
struct Tiling {
  /// The parallel loops, outermost first.
  SmallVector<Axis> axes;
  /// Set if the vectors lie along a reduction loop, not along one of `axes`.
  std::optional<Axis> reductionLanes;
  /// Threads share the first run of `axes[sharedAxis]`.
  int64_t tasks = 1;
  unsigned sharedAxis = 0;
};

/// `kernel` is in value form, and all its buffers have static strides.
Tiling chooseTiling(KernelOp kernel, const KernelSpace &space,
                    TargetAttr target);

} // namespace mlir::exg

#endif // EXG_CONVERSION_CPU_TILING_H
