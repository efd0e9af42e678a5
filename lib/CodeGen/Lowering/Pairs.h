//===- Pairs.h - Twice the digits of a double -------------------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_PAIRS_H
#define EXG_CODEGEN_LOWERING_PAIRS_H

#include "CodeGen/Lowering/Reals.h"

namespace mlir::exg::reals {

/// A number as the sum of two `f64`, of which the second is far smaller. If the
/// first is not finite, the second means nothing.
struct Pair {
  Pair(Real high, Real low) : high(high), low(low) {}
  Pair(Real number) : Pair(number, number.constant(0)) {}
  /// Returns `high + low` in the type of `like`.
  static Pair constant(Real like, double high, double low) {
    return {like.constant(high), like.constant(low)};
  }

  Real round() const { return high + low; }

  Real high, low;
};

/// These need no fused multiply-add.
Pair add(Pair a, Pair b);
Pair multiply(Pair a, Pair b);
Pair divide(Real a, Pair b);

} // namespace mlir::exg::reals

#endif // EXG_CODEGEN_LOWERING_PAIRS_H
