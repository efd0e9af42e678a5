//===- Angles.cpp - sin, cos and tan, and their inverses ------------------===//
//
// An angle is brought near zero by a multiple of pi / 2, always in `f64`. The
// inverses all come down to the series of atan, for tangents up to that of pi
// / 8.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Functions.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

using llvm::numbers::pi;

/// Parts of pi. All but the last have 30 bits, so that their products with a
/// number of turns are exact.
static constexpr double kPiParts[] = {0x1.921fb54p+1, 0x1.10b46118p-29,
                                      0x1.313198ap-60, 0x1.701b839a25205p-91};

/// Returns Taylor's coefficients of sin or cos, from the power `first` on.
static SmallVector<double> listWaveTerms(int first, int count) {
  return listTerms(count, [&](int k) {
    int power = first + 2 * k;
    return (power % 4 < 2 ? 1 : -1) / std::tgamma(power + 1);
  });
}

/// Negates `x` where `bits` has the bit `position`.
static Real negateIfSet(Real x, Value bits, int64_t position) {
  Value bit = x.create<arith::ShRUIOp>(bits, x.integer(position));
  Value sign = x.create<arith::ShLIOp>(bit, x.integer(63));
  return x.fromBits(x.create<arith::XOrIOp>(x.toBits(), sign));
}

/// Computes `(-1)^n * sin(x - (n + phase) * pi)` of an `f32`. With digits to
/// spare, one series serves a half turn.
static Real computeSingleWave(Real x, double phase) {
  Real r = x.toDouble();
  Whole turns(r, llvm::numbers::inv_pi, -phase);
  Real n = phase == 0 ? turns.number : turns.number + phase;
  for (double part : {kPiParts[0], kPiParts[1] + kPiParts[2]})
    r = multiplyAdd(n, -part, r);
  Real sine = r * evaluatePolynomial(r * r, listWaveTerms(1, 7));
  return negateIfSet(sine, turns.bits, 0).toSingle();
}

namespace {
/// An `f64` as some quarter turns, and the sine and cosine of the rest.
struct Angle {
  explicit Angle(Real x);

  /// Returns the sine of the angle and so many more `quarters`.
  Real getSine(int64_t quarters) const;

  Whole turns;
  Real sine, cosine;
};
} // namespace

Angle::Angle(Real x) : turns(x, 2 / pi), sine(x), cosine(x) {
  constexpr int kTerms = 8;
  Real r = x;
  for (double part : kPiParts)
    r = multiplyAdd(turns.number, -part / 2, r);
  Real square = r * r, cube = square * r;
  sine = multiplyAdd(cube, evaluatePolynomial(square, listWaveTerms(3, kTerms)),
                     r);
  sine = select(equals(x, 0), x, sine);
  cosine = multiplyAdd(square,
                       evaluatePolynomial(square, listWaveTerms(2, kTerms)), 1);
}

Real Angle::getSine(int64_t quarters) const {
  Value all = sine.create<arith::AddIOp>(turns.bits, sine.integer(quarters));
  Value odd = sine.create<arith::AndIOp>(all, sine.integer(1));
  Value isOdd = sine.create<arith::CmpIOp>(arith::CmpIPredicate::ne, odd,
                                           sine.integer(0));
  return negateIfSet(select(isOdd, cosine, sine), all, 1);
}

Real reals::sin(Real x) {
  return x.isDouble() ? Angle(x).getSine(0) : computeSingleWave(x, 0);
}

Real reals::cos(Real x) {
  return x.isDouble() ? Angle(x).getSine(1) : computeSingleWave(x, -0.5);
}

Real reals::tan(Real x) {
  if (!x.isDouble())
    return tan(x.toDouble()).toSingle();
  Angle angle(x);
  Real sine = angle.getSine(0);
  return sine / angle.getSine(1);
}

//===----------------------------------------------------------------------===//
// Inverses
//===----------------------------------------------------------------------===//

Real reals::atan2(Real y, Real x) {
  Real rise = y.abs(), run = x.abs();
  Value isSteep = rise > run;
  Real shorter = select(isSteep, run, rise),
       slope = shorter / select(isSteep, rise, run);
  // Two zeros or two infinities have no quotient.
  Real diagonal = select(equals(rise, 0), rise, 1);
  slope = select(equals(rise, run), diagonal, slope);

  Value isTurned = slope > llvm::numbers::sqrt2 - 1;
  Real above = slope - 1, t = select(isTurned, above / (slope + 1), slope);
  Real square = t * t, cube = square * t;
  auto terms = listTerms(x.isDouble() ? 20 : 8, [](int k) {
    return (k % 2 ? 1.0 : -1.0) / (2 * k + 3);
  });
  Real angle = multiplyAdd(cube, evaluatePolynomial(square, terms), t);
  angle = select(isTurned, angle + pi / 4, angle);
  angle = select(isSteep, pi / 2 - angle, angle);
  Value isLeft = x.hasSign();
  return select(isLeft, pi - angle, angle).withSignOf(y);
}

Real reals::atan(Real x) { return atan2(x, x.constant(1)); }

/// Returns the cosine that goes with the sine `x`.
static Real complement(Real x) {
  Real below = 1 - x;
  return (below * (x + 1)).apply<math::SqrtOp>();
}

Real reals::asin(Real x) { return atan2(x, complement(x)); }

Real reals::acos(Real x) { return atan2(complement(x), x); }
