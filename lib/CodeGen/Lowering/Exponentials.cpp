//===- Exponentials.cpp - exp, and what follows from it -------------------===//
//
// `exp` splits off a power of two and takes a polynomial of the rest. In `f32`,
// `erf` is an odd rational function that saturates at one.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Functions.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

/// `(exp(r) - 1 - r) / r^2` for `|r| <= ln(2) / 2`, in `f32`.
static constexpr double kSingleTail[] = {0.5,           0.166666655,
                                         0.0416657959,  0.00833345191,
                                         0.00139819995, 0.000198756915};

/// At this limit both factors of a power are zero, so that -inf costs no
/// underflow.
static double getLeastExponent(Real x) {
  return -2.0 * x.getBias() * llvm::numbers::ln2;
}

namespace {
/// `exp(x)` as `exp(rest) * 2^n`. The power comes as two factors, which reach
/// the subnormals.
struct Exponential {
  Exponential(Real x, double least);

  Real toScale(Value exponent) const {
    return x.fromBits(
        x.create<arith::ShLIOp>(exponent, x.integer(x.getFractionBits())));
  }
  /// Returns `exp(rest) - 1`.
  Real computeLessOne() const;

  /// `x` is within its limits.
  Real x;
  Whole n;
  /// The biased exponents of the factors.
  Value first, second;
};
} // namespace

Exponential::Exponential(Real x, double least)
    : x(clamp(x, least, x.isDouble() ? 710 : 89)),
      n(this->x, llvm::numbers::log2e) {
  Value both = x.create<arith::AddIOp>(n.bits, x.integer(2 * x.getBias()));
  first = x.create<arith::ShRUIOp>(both, x.integer(1));
  second = x.create<arith::SubIOp>(both, first);
}

/// Returns the series of `exp` from the power `first` on, divided by that.
static SmallVector<double> listExpTerms(int first, int last) {
  return listTerms(last - first + 1,
                   [&](int k) { return 1 / std::tgamma(first + k + 1); });
}

Real Exponential::computeLessOne() const {
  Real r = x;
  for (double part : splitLn2(x))
    r = multiplyAdd(n.number, -part, r);

  SmallVector<double> coefficients(std::begin(kSingleTail),
                                   std::end(kSingleTail));
  if (x.isDouble())
    coefficients = listExpTerms(2, 13);
  // Horner's scheme in the square, which saves a product over Estrin's.
  Real square = r * r;
  ArrayRef<double> rest = coefficients;
  Real tail = evaluatePolynomial(r, rest.take_back(2));
  while (!(rest = rest.drop_back(2)).empty())
    tail = multiplyAdd(square, tail, evaluatePolynomial(r, rest.take_back(2)));
  return multiplyAdd(square, tail, r);
}

Real reals::exp(Real x) {
  Exponential parts(x, getLeastExponent(x));
  Real scale = parts.toScale(parts.first);
  Real halfway = multiplyAdd(parts.computeLessOne(), scale, scale);
  return halfway * parts.toScale(parts.second);
}

Real reals::expOfPair(Pair x) {
  Exponential parts(x.high, getLeastExponent(x.high));
  Real n = parts.n.number, low = select(equals(parts.x, x.high), x.low, 0);
  auto [ln2High, ln2Low] = splitLn2(n);
  Pair r = add(multiplyAdd(n, -ln2High, parts.x), multiplyAdd(n, -ln2Low, low));
  Pair halfSquare = multiply(r, {r.high * 0.5, r.low * 0.5});
  Real tail = halfSquare.high * (r.high * 2) *
              evaluatePolynomial(r.high, listExpTerms(3, 15));
  halfSquare.low = halfSquare.low + tail;
  Real power = add(add(n.constant(1), r), halfSquare).round();
  return power * parts.toScale(parts.first) * parts.toScale(parts.second);
}

/// From here on, `exp(-x)` vanishes beside one.
static constexpr double kFar = 40;

Real reals::expm1(Real x) {
  Exponential parts(x, -kFar);
  Real scale = parts.toScale(parts.first);
  Real inverse = parts.toScale(
      x.create<arith::SubIOp>(x.integer(2 * x.getBias()), parts.second));
  Real halfway = multiplyAdd(parts.computeLessOne(), scale, scale - inverse);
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

/// A shorter `expm1` does for `f32`: its power of two is small, and no error in
/// its argument matters once that is large.
static Real computeSingleTanh(Real x) {
  constexpr double kSaturated = 10;
  Real size = x.abs();
  size = select(size > kSaturated, kSaturated, size);
  Whole n(size, 2 * llvm::numbers::log2e);
  Real r = multiplyAdd(n.number, -llvm::numbers::ln2, size + size);
  Real rest = multiplyAdd(r * r, evaluatePolynomial(r, kSingleTail), r);
  Real scale = x.fromBits(x.create<arith::ShLIOp>(
      x.create<arith::AddIOp>(n.bits, x.integer(x.getBias())),
      x.integer(x.getFractionBits())));
  return (multiplyAdd(rest, scale, scale - 1) /
          multiplyAdd(rest, scale, scale + 1))
      .withSignOf(x);
}

Real reals::tanh(Real x) {
  if (!x.isDouble())
    return computeSingleTanh(x);
  Real lessOne = expm1(clamp(x.abs() * 2, 0, 2 * kFar));
  return (lessOne / (lessOne + 2)).withSignOf(x);
}

/// `(1 + 2x) * exp(x^2) * erfc(x)` in powers of `(x - 4) / (x + 4)`, as
/// Shepherd and Laframboise put it. This interpolates at the Chebyshev points,
/// for `x` from 0 to 28.
static constexpr double kScaledErfc[] = {
    1.2329951186255526,      -0.13962111684056253,   0.015379652102619558,
    0.06809705425469323,     -0.10103906603629459,   0.09373283499833023,
    -0.0663303658124095,     0.03716751553777026,    -0.01619773405599449,
    0.005031969975753176,    -0.0007577732973669146, -0.00019925668432389153,
    0.00015062169704678355,  -2.439924428312988e-05, -1.1222046316669005e-05,
    5.709784760966506e-06,   2.9377854943443786e-07, -8.254699744871162e-07,
    7.471952780500971e-08,   1.1005996198640057e-07, -1.799947545903142e-08,
    -1.4091982822555755e-08, 1.868487385473519e-09,  1.263782858042137e-09};

Real reals::erfc(Real x) {
  if (!x.isDouble())
    return erfc(x.toDouble()).toSingle();
  Real size = clamp(x.abs(), 0, 28);
  Real scaled = evaluatePolynomial((size - 4) / (size + 4), kScaledErfc);
  Real tail =
      scaled / multiplyAdd(size, 2, 1) * expOfPair(multiply(size, 0 - size));
  return select(equals(x, 0), 1, select(x < 0, 2 - tail, tail));
}

Real reals::erf(Real x) {
  if (!x.isDouble())
    return computeSigmoid(x, 3.92,
                          {1.12837923, 0.177115619, 0.0510397777, 0.00321369735,
                           0.000275677099, 2.19129925e-06},
                          {1.0, 0.490299195, 0.10866113, 0.0138552459,
                           0.00103505608, 3.90799723e-05});
  constexpr int kTerms = 18;
  Real series = evaluatePolynomial(x * x, listTerms(kTerms, [](int k) {
                                     return (k % 2 ? -2 : 2) *
                                            llvm::numbers::inv_sqrtpi /
                                            (std::tgamma(k + 1) * (2 * k + 1));
                                   }));
  return select(x.abs() < 1, x * series, (1 - erfc(x.abs())).withSignOf(x));
}
