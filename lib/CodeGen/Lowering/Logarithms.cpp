//===- Logarithms.cpp - log, and what follows from it ---------------------===//
//
// A number is split into a power of two and a significand 1 + f near one. With
// s = f / (2 + f), the logarithm of that is 2 * atanh(s), whose series is
// short.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Functions.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

namespace {
/// The logarithm of a positive, finite number: `exponent * ln(2) + rest`.
struct Logarithm {
  explicit Logarithm(Real x);

  /// Returns `rest`, which is `log(1 + f)`.
  Real computeRest() const;

  Real exponent, f;
};
} // namespace

Logarithm::Logarithm(Real x) : exponent(x), f(x) {
  int64_t fractionBits = x.getFractionBits();
  Value isSubnormal = x < std::ldexp(1.0, 1 - x.getBias());
  Real normal = select(isSubnormal, x * std::ldexp(1.0, fractionBits), x);
  // Counted from the root of a half, the significand lies around one.
  Value least = x.constant(llvm::numbers::inv_sqrt2).toBits(),
        bits = normal.toBits();
  Value shift = x.integer(fractionBits);
  Value power =
      x.create<arith::ShRSIOp>(x.create<arith::SubIOp>(bits, least), shift);
  f = x.fromBits(x.create<arith::SubIOp>(
          bits, x.create<arith::ShLIOp>(power, shift))) -
      1;
  exponent = x.with(x.create<arith::SIToFPOp>(x.value.getType(), power));
  exponent = select(isSubnormal, exponent - fractionBits, exponent);
}

Real Logarithm::computeRest() const {
  Real s = f / (f + 2), square = s * s;
  Real tail = square * evaluatePolynomial(
                           square, listTerms(f.isDouble() ? 10 : 4, [](int k) {
                             return 2.0 / (2 * k + 3);
                           }));
  // 2 * s is f - s * f, which leaves the rounding to the small part.
  return multiplyAdd(s, tail - f, f);
}

/// Returns `logarithm` where `x` is positive and finite, and else its limit or
/// NaN.
static Real mendLimits(Real x, Real logarithm) {
  Real limit = select(equals(x, 0), -INFINITY, select(x > 0, x, NAN));
  Value isPositive = x > 0;
  return select(x.create<arith::AndIOp>(isPositive, x < INFINITY), logarithm,
                limit);
}

/// Returns `log(x) + small`.
static Real addToLog(Real x, std::optional<Real> small) {
  Logarithm parts(x);
  auto [high, low] = splitLn2(x);
  Real rest = parts.computeRest();
  if (small)
    rest = rest + *small;
  return mendLimits(x, multiplyAdd(parts.exponent, high,
                                   multiplyAdd(parts.exponent, low, rest)));
}

Real reals::log(Real x) { return addToLog(x, std::nullopt); }

Real reals::log1p(Real x) {
  // What the sum has rounded away changes the logarithm in proportion.
  Real sum = x + 1, logarithm = addToLog(sum, (x - (sum - 1)) / sum);
  return select(equals(x, 0), x, logarithm);
}

Real reals::log2(Real x) {
  Logarithm parts(x);
  return mendLimits(x, multiplyAdd(parts.computeRest(), llvm::numbers::log2e,
                                   parts.exponent));
}

Pair reals::logAsPair(Real x) {
  Logarithm parts(x);
  Pair s = divide(parts.f, add(x.constant(2), parts.f));
  Pair square = multiply(s, s);
  // The series is 2s + s^3 * (2/3 + tail).
  Real tail =
      square.round() * evaluatePolynomial(square.high, listTerms(11, [](int k) {
                                            return 2.0 / (2 * k + 5);
                                          }));
  Pair factor = add(Pair::constant(x, 2.0 / 3, 0x1p-53 / 3), tail);
  Pair rest = multiply(s, add(x.constant(2), multiply(square, factor)));
  auto [high, low] = splitLn2(x);
  Pair sum = add({parts.exponent * high, parts.exponent * low}, rest);
  return {mendLimits(x, sum.high), sum.low};
}

Real reals::log10(Real x) {
  if (!x.isDouble())
    return (log(x.toDouble()) * llvm::numbers::log10e).toSingle();
  Pair factor = Pair::constant(x, llvm::numbers::log10e, 1.098319650216765e-17);
  return mendLimits(x, multiply(logAsPair(x), factor).round());
}

/// Returns `log1p(near)`, or `log(2 * x)` where the square of `x` could
/// overflow.
static Real computeArea(Real x, Real near) {
  Value isFar = x > std::ldexp(4.0, x.getFractionBits());
  Real logarithm = log1p(select(isFar, x, near));
  return select(isFar, logarithm + llvm::numbers::ln2, logarithm);
}

Real reals::asinh(Real x) {
  Real size = x.abs(), square = size * size;
  return computeArea(size,
                     size + square / ((square + 1).apply<math::SqrtOp>() + 1))
      .withSignOf(x);
}

Real reals::acosh(Real x) {
  Real above = x - 1;
  Real area =
      computeArea(x, above + (above * (above + 2)).apply<math::SqrtOp>());
  return select(x < 1, NAN, area);
}

Real reals::atanh(Real x) {
  Real size = x.abs(), twice = size * 2;
  return (log1p(twice / (1 - size)) * 0.5).withSignOf(x);
}
