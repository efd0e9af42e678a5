//===- ComputedTaps.h - The filter of a resize, as ops ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_COMPUTEDTAPS_H
#define EXG_TRANSFORMS_EXPAND_COMPUTEDTAPS_H

#include "Transforms/Expand/SequenceBuilder.h"

namespace mlir::exg {

/// An error of rounding must not give an element on the rim a tiny weight.
constexpr double kRoundingError = 1e-9;

/// Returns how many elements the filter of `op` weighs on either side.
int64_t getReach(ResizeOp op);

/// Builds which elements each result of `op` takes, for positions or a length
/// that only a call knows.
class ComputedTaps {
public:
  ComputedTaps(SequenceBuilder &builder, ResizeOp op);

  Value buildNearest();
  /// Returns the sources and their weights, as [tap, result]. The weights have
  /// the elements of `like`.
  std::pair<Value, Value> build(Value like);

  /// The number of results.
  Extent size;

private:
  Value number(double value) { return builder.constant(positions, value); }
  Value clamp(Value x, Value least, Value greatest);
  Value weigh(Value distance);

  SequenceBuilder &builder;
  ResizeOp op;
  Value positions, last;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_COMPUTEDTAPS_H
