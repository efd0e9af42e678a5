//===- Powers.cpp - Powers and roots --------------------------------------===//
//
// A power is the exponential of a product, which magnifies the error of its
// logarithm. So these are computed with twice the digits: `f32` in `f64`, and
// that in pairs.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Functions.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

Real reals::exp2(Real x) {
  if (!x.isDouble())
    return exp(x.toDouble() * llvm::numbers::ln2).toSingle();
  auto [high, low] = splitLn2(x);
  return expOfPair(multiply(x, Pair::constant(x, high, low)));
}

Real reals::cbrt(Real x) {
  constexpr double kThird = 1.0 / 3;
  Real root = x.isDouble()
                  ? expOfPair(multiply(logAsPair(x.abs()),
                                       Pair::constant(x, kThird, 0x1p-54 / 3)))
                  : exp(log(x.abs().toDouble()) * kThird).toSingle();
  return root.withSignOf(x);
}

Real reals::pow(Real x, Real y) {
  auto isWhole = [](Real number) {
    return equals(number.apply<math::FloorOp>(), number);
  };
  Real size = x.abs();
  Real power = x.isDouble()
                   ? expOfPair(multiply(logAsPair(size), y))
                   : exp(log(size.toDouble()) * y.toDouble()).toSingle();
  // Even an infinite exponent leaves these at one.
  power = select(equals(size, 1), select(equals(y, y), 1, y), power);
  Real signedPower = select(isWhole(y * 0.5), power, power.withSignOf(x));
  Real root = select(x < 0, select(equals(size, INFINITY), power, NAN), power);
  power = select(isWhole(y), signedPower, root);
  power = select(equals(x, 1), 1, power);
  return select(equals(y, 0), 1, power);
}
