//===- Quantized.h - Scalars that narrow integers stand for -----*- C++ -*-===//

#ifndef EXG_ANALYSIS_QUANTIZED_H
#define EXG_ANALYSIS_QUANTIZED_H

#include "mlir/IR/Value.h"
#include <optional>

namespace mlir::exg {

/// A scalar read as `(extend(integer) - zeroPoint) * scale`, where the
/// difference is an `i32`.
struct Quantized {
  /// `value` is an `f32` or an `i32`, which then has no scale.
  static std::optional<Quantized> read(Value value);

  Value integer;
  bool isUnsigned;
  /// The integer as an `i32`, and that less the zero point.
  Value extended, steps;
  /// Each is null if there is none.
  Value zeroPoint, scale;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_QUANTIZED_H
