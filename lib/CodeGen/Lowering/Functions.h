//===- Functions.h - Elementary functions without branches ------*- C++ -*-===//
//
// Calls of the C library would go lane by lane, so these are arithmetic. Each
// takes `f32` or `f64` unless it says otherwise, and gives the special values
// that C does. docs/guide/running.md has the errors.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_LOWERING_FUNCTIONS_H
#define EXG_CODEGEN_LOWERING_FUNCTIONS_H

#include "CodeGen/Lowering/Pairs.h"

namespace mlir::exg::reals {

// Exponentials.cpp
Real exp(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);
Real erf(Real x);
Real erfc(Real x);
/// Rounds little more than once.
Real expOfPair(Pair x);

// Powers.cpp
Real exp2(Real x);
Real cbrt(Real x);
Real pow(Real x, Real y);

// Logarithms.cpp
Real log(Real x);
Real log1p(Real x);
Real log2(Real x);
Real asinh(Real x);
Real acosh(Real x);
Real atanh(Real x);
Real log10(Real x);
/// Takes only `f64`, and gives 64 bits.
Pair logAsPair(Real x);

// Angles.cpp
/// Beyond this, the next three would need many more digits of pi.
constexpr double kLargestAngle = 1 << 22;
Real sin(Real x);
Real cos(Real x);
Real tan(Real x);
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

/// Returns two parts of ln(2). The first is so short that its product with an
/// exponent of `x` is exact.
inline std::array<double, 2> splitLn2(Real x) {
  constexpr double kSingleHigh = 0.693359375;
  return x.isDouble()
             ? std::array{0x1.62e42feep-1, 0x1.a39ef35793c76p-33}
             : std::array{kSingleHigh, llvm::numbers::ln2 - kSingleHigh};
}

/// Returns `count` coefficients of a series.
inline SmallVector<double> listTerms(int count,
                                     function_ref<double(int)> term) {
  return llvm::map_to_vector(llvm::seq(count), term);
}

} // namespace mlir::exg::reals

#endif // EXG_CODEGEN_LOWERING_FUNCTIONS_H
