//===- HiddenTerms.h - Terms of a reduction that a mask hides ---*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TILE_HIDDENTERMS_H
#define EXG_TRANSFORMS_TILE_HIDDENTERMS_H

#include "Analysis/KernelSpace.h"

namespace mlir::exg {

/// What some trips of a reduction do to its result.
enum class Terms : uint8_t {
  MayCount,
  /// Each is the neutral element, as -inf is for a maximum.
  Neutral,
  /// Each is weighed by `exp(-inf)`, as a hidden key is in a softmax.
  Hidden
};

/// Judges the trips of the reduction in `space` while its loops lie in `box`.
/// A NaN or an infinity that meets a mask's -inf is taken to be hidden too.
Terms judgeTerms(const KernelSpace &space, ArrayRef<Interval> box);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_HIDDENTERMS_H
