//===- Exponentials.cpp - exp, and what follows from it -------------------===//
//
// `exp` splits off a power of two and takes a polynomial of the rest. In `f32`,
// `tanh` and `erf` are odd rational functions that saturate at one.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Functions.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

/// `(exp(r) - 1 - r) / r^2` for `|r| <= ln(2) / 2`, in `f32`.
static constexpr double kSingleTail[] = {0.5,           0.166666655,
                                         0.0416657959,  0.00833345191,
                                         0.00139819995, 0.000198756915};

namespace {
/// `exp(x)` as `(1 + lessOne) * 2^n`. The power comes as two factors, which
/// reach the subnormals; these are their biased exponents.
struct Exponential {
  Exponential(Real x, double least);

  Real toScale(Value exponent) const {
    return lessOne.fromBits(lessOne.create<arith::ShLIOp>(
        exponent, lessOne.integer(lessOne.getFractionBits())));
  }

  Real lessOne;
  Value first, second;
};
} // namespace

Exponential::Exponential(Real x, double least) : lessOne(x) {
  Real r = clamp(x, least, x.isDouble() ? 710 : 89);
  Whole n(r, llvm::numbers::log2e);
  for (double part : splitLn2(x))
    r = multiplyAdd(n.number, -part, r);

  constexpr int kDoubleTerms = 12;
  SmallVector<double> coefficients(std::begin(kSingleTail),
                                   std::end(kSingleTail));
  if (x.isDouble())
    coefficients =
        listTerms(kDoubleTerms, [](int k) { return 1 / std::tgamma(k + 3); });
  // Horner's scheme in the square, which saves a product over Estrin's.
  Real square = r * r;
  ArrayRef<double> rest = coefficients;
  Real tail = evaluatePolynomial(r, rest.take_back(2));
  while (!(rest = rest.drop_back(2)).empty())
    tail = multiplyAdd(square, tail, evaluatePolynomial(r, rest.take_back(2)));
  lessOne = multiplyAdd(square, tail, r);

  Value both = x.create<arith::AddIOp>(n.bits, x.integer(2 * x.getBias()));
  first = x.create<arith::ShRUIOp>(both, x.integer(1));
  second = x.create<arith::SubIOp>(both, first);
}

Real reals::exp(Real x) {
  // At this limit both scales are zero, so that -inf costs no underflow.
  Exponential parts(x, -2.0 * x.getBias() * llvm::numbers::ln2);
  Real scale = parts.toScale(parts.first);
  Real halfway = multiplyAdd(parts.lessOne, scale, scale);
  return halfway * parts.toScale(parts.second);
}

/// From here on, `exp(-x)` vanishes beside one.
static constexpr double kFar = 40;

Real reals::expm1(Real x) {
  Exponential parts(x, -kFar);
  Real scale = parts.toScale(parts.first);
  Real inverse = parts.toScale(
      x.create<arith::SubIOp>(x.integer(2 * x.getBias()), parts.second));
  Real halfway = multiplyAdd(parts.lessOne, scale, scale - inverse);
  return (halfway * parts.toScale(parts.second)).withSignOf(x);
}

/// `near` takes `expm1(|x|)`. Far out, the exponential is taken as a square, as
/// it may overflow where its half does not.
static Real computeHyperbolic(Real x, function_ref<Real(Real)> near) {
  Real size = x.abs();
  Value isFar = size > kFar;
  Real lessOne = expm1(select(isFar, size * 0.5, size));
  Real root = lessOne + 1, far = root * 0.5 * root;
  return select(isFar, far, near(lessOne));
}

Real reals::sinh(Real x) {
  return computeHyperbolic(x, [](Real t) { return (t + t / (t + 1)) * 0.5; })
      .withSignOf(x);
}

Real reals::cosh(Real x) {
  return computeHyperbolic(x, [](Real t) {
    Real power = t + 1;
    return (power + 1 / power) * 0.5;
  });
}

Real reals::exp2(Real x) {
  return exp(x.toDouble() * llvm::numbers::ln2).toSingle();
}

Real reals::pow(Real x, Real y) {
  auto isWhole = [](Real number) {
    return equals(number.apply<math::FloorOp>(), number);
  };
  Real size = x.abs(), logarithm = log(size.toDouble());
  Real power = exp(logarithm * y.toDouble()).toSingle();
  // Even an infinite exponent leaves these at one.
  power = select(equals(size, 1), select(equals(y, y), 1, y), power);
  Real signedPower = select(isWhole(y * 0.5), power, power.withSignOf(x));
  Real root = select(x < 0, select(equals(size, INFINITY), power, NAN), power);
  power = select(isWhole(y), signedPower, root);
  power = select(equals(x, 1), 1, power);
  return select(equals(y, 0), 1, power);
}

//===----------------------------------------------------------------------===//
// Sigmoids
//===----------------------------------------------------------------------===//

/// Computes `x * numerator(x^2) / denominator(x^2)` up to `limit`, from where
/// on the function rounds to one. The coefficients minimize the largest
/// relative error.
static Real computeSigmoid(Real x, double limit, ArrayRef<double> numerator,
                           ArrayRef<double> denominator) {
  Real square = x * x, above = x * evaluatePolynomial(square, numerator);
  Real below = evaluatePolynomial(square, denominator);
  // Unlike a clamp, these tests run beside the division. The second keeps
  // rounding from passing one, and NaN fails both.
  Value isFar = x.abs() > limit;
  Value isSaturated = x.create<arith::OrIOp>(isFar, above.abs() > below);
  Real unit = x.constant(1).withSignOf(x);
  return select(isSaturated, unit, above / below);
}

Real reals::tanh(Real x) {
  if (!x.isDouble())
    return computeSigmoid(
        x, 9, {1.0, 0.133839801, 0.00349899638, 2.06612658e-05, 1.3419827e-08},
        {1.0, 0.46717301, 0.0258902069, 0.000329103874, 7.80473158e-07});
  Real lessOne = expm1(clamp(x.abs() * 2, 0, 2 * kFar));
  return (lessOne / (lessOne + 2)).withSignOf(x);
}

Real reals::erf(Real x) {
  return computeSigmoid(x, 3.92,
                        {1.12837923, 0.177115619, 0.0510397777, 0.00321369735,
                         0.000275677099, 2.19129925e-06},
                        {1.0, 0.490299195, 0.10866113, 0.0138552459,
                         0.00103505608, 3.90799723e-05});
}
