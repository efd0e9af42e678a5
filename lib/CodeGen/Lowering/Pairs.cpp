//===- Pairs.cpp - Twice the digits of a double ---------------------------===//
//
// The rounding error of a sum is found as by Knuth, and that of a product as by
// Dekker.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Pairs.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

Pair reals::add(Pair a, Pair b) {
  Real sum = a.high + b.high, taken = sum - a.high;
  Real lost = (a.high - (sum - taken)) + (b.high - taken);
  return {sum, lost + (a.low + b.low)};
}

/// Returns halves that are so short that their products are exact.
static Pair split(Real x) {
  Real high =
      x.fromBits(x.create<arith::AndIOp>(x.toBits(), x.integer(-(1 << 27))));
  return {high, x - high};
}

Pair reals::multiply(Pair a, Pair b) {
  Real product = a.high * b.high;
  Pair x = split(a.high), y = split(b.high);
  Real lost = multiplyAdd(x.high, y.high, 0 - product);
  for (auto [first, second] : {std::pair(x.high, y.low),
                               {x.low, y.high},
                               {x.low, y.low},
                               {a.high, b.low},
                               {a.low, b.high}})
    lost = multiplyAdd(first, second, lost);
  return {product, lost};
}

Pair reals::divide(Real a, Pair b) {
  Real quotient = a / b.high;
  Pair back = multiply(quotient, b);
  return {quotient, ((a - back.high) - back.low) / b.high};
}
