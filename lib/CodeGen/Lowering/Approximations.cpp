//===- Approximations.cpp - exp, tanh, erf, sin and cos in f32 ------------===//
//
// Calls of the C library would go lane by lane, so these become arithmetic
// without branches. `exp` splits off a power of two and takes a polynomial of
// the rest. `tanh` and `erf` are odd rational functions that saturate at one.
// `sin` and `cos` take off a multiple of pi, in f64.
// docs/guide/running.md gives the errors.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Approximations.h"

#include "CodeGen/Elements/Index.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// `x * numerator(x^2) / denominator(x^2)` up to `limit`, from where on the
/// function rounds to one. The coefficients, lowest power first, minimize the
/// largest relative error.
struct Sigmoid {
  float limit;
  ArrayRef<float> numerator, denominator;
};
} // namespace

static constexpr float kTanhNumerator[] = {1.0, 0.133839801, 0.00349899638,
                                           2.06612658e-05, 1.3419827e-08};
static constexpr float kTanhDenominator[] = {1.0, 0.46717301, 0.0258902069,
                                             0.000329103874, 7.80473158e-07};
static constexpr Sigmoid kTanh = {9.0, kTanhNumerator, kTanhDenominator};

static constexpr float kErfNumerator[] = {1.12837923,     0.177115619,
                                          0.0510397777,   0.00321369735,
                                          0.000275677099, 2.19129925e-06};
static constexpr float kErfDenominator[] = {
    1.0, 0.490299195, 0.10866113, 0.0138552459, 0.00103505608, 3.90799723e-05};
static constexpr Sigmoid kErf = {3.92, kErfNumerator, kErfDenominator};

static Value buildConstant(ImplicitLocOpBuilder &builder, Value like,
                           double number) {
  return createScalarOrSplatConstant(builder, builder.getLoc(), like.getType(),
                                     getElementTypeOrSelf(like).isF64()
                                         ? APFloat(number)
                                         : APFloat(static_cast<float>(number)));
}

static Value buildMultiplyAdd(ImplicitLocOpBuilder &builder, Value a, Value b,
                              Value c) {
  constexpr auto kFusible = arith::FastMathFlags::contract;
  return arith::AddFOp::create(
      builder, c, arith::MulFOp::create(builder, a, b, kFusible), kFusible);
}

/// Estrin's scheme, whose chain of steps is half as long as Horner's. A loop
/// with a small state waits on that chain.
static Value buildPolynomial(ImplicitLocOpBuilder &builder, Value x,
                             ArrayRef<float> coefficients) {
  SmallVector<Value> terms;
  for (float coefficient : coefficients)
    terms.push_back(buildConstant(builder, x, coefficient));
  for (; terms.size() > 1; x = arith::MulFOp::create(builder, x, x)) {
    SmallVector<Value> pairs;
    for (size_t k = 0; k + 1 < terms.size(); k += 2)
      pairs.push_back(buildMultiplyAdd(builder, terms[k + 1], x, terms[k]));
    if (terms.size() % 2 != 0)
      pairs.push_back(terms.back());
    terms = std::move(pairs);
  }
  return terms.front();
}

template <typename Op, const Sigmoid &Function>
static LogicalResult approximate(Op op, PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op).isF32())
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value x = op.getOperand(), square = arith::MulFOp::create(builder, x, x);
  Value above = arith::MulFOp::create(
      builder, x, buildPolynomial(builder, square, Function.numerator));
  Value below = buildPolynomial(builder, square, Function.denominator);

  // Unlike a clamp, these tests run beside the division. The second keeps
  // rounding from passing one, and NaN fails both.
  auto exceeds = [&](Value value, Value bound) -> Value {
    return arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT,
                                 math::AbsFOp::create(builder, value), bound);
  };
  Value isFar = exceeds(x, buildConstant(builder, x, Function.limit));
  Value isSaturated =
      arith::OrIOp::create(builder, isFar, exceeds(above, below));
  Value unit =
      math::CopySignOp::create(builder, buildConstant(builder, x, 1), x);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(
      op, isSaturated, unit, arith::DivFOp::create(builder, above, below));
  return success();
}

/// `(exp(r) - 1 - r) / r^2` for `|r| <= ln(2) / 2`, lowest power first.
static constexpr float kExpTail[] = {0.5,           0.166666655,
                                     0.0416657959,  0.00833345191,
                                     0.00139819995, 0.000198756915};

/// Computes `2^n * exp(x - n * ln(2))`, where `n` is nearest to `x / ln(2)`.
/// Unlike upstream's, it scales in two steps, which reach the subnormals.
static LogicalResult approximateExp(math::ExpOp op, PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op).isF32())
    return failure();
  constexpr int64_t kFractionBits = 23, kBias = 127;
  // At the lower limit both scales are zero, so that -inf costs no underflow.
  constexpr float kLowest = -2 * kBias * llvm::numbers::ln2f, kHighest = 89;
  // The high part is so short that its product with `n` is exact.
  constexpr float kLn2High = 0.693359375,
                  kLn2Low = llvm::numbers::ln2 - kLn2High;
  // Adding this rounds to an integer, and leaves it in the low bits.
  constexpr float kRounder = 3 << (kFractionBits - 1);

  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value x = op.getOperand();
  Type bitsType = withElement(x, builder.getI32Type());
  auto real = [&](float number) { return buildConstant(builder, x, number); };
  auto integer = [&](int64_t number) {
    return createScalarOrSplatConstant(builder, op.getLoc(), bitsType, number);
  };
  // NaN passes both limits.
  for (auto [beyond, limit] :
       {std::pair(arith::CmpFPredicate::OLT, kLowest),
        std::pair(arith::CmpFPredicate::OGT, kHighest)}) {
    Value bound = real(limit);
    x = arith::SelectOp::create(
        builder, arith::CmpFOp::create(builder, beyond, x, bound), bound, x);
  }

  Value rounder = real(kRounder);
  Value shifted =
      buildMultiplyAdd(builder, x, real(llvm::numbers::log2ef), rounder);
  Value n = arith::SubFOp::create(builder, shifted, rounder), r = x;
  for (float part : {kLn2High, kLn2Low})
    r = buildMultiplyAdd(builder, n, real(-part), r);
  // Horner's scheme in the square, which saves a product over Estrin's.
  Value square = arith::MulFOp::create(builder, r, r), tail;
  for (ArrayRef<float> rest = kExpTail; !rest.empty();
       rest = rest.drop_back(2)) {
    Value pair = buildPolynomial(builder, r, rest.take_back(2));
    tail = tail ? buildMultiplyAdd(builder, square, tail, pair) : pair;
  }
  Value lessOne = buildMultiplyAdd(builder, square, tail, r);

  Value bits = arith::BitcastOp::create(builder, bitsType, shifted);
  Value biasedTwice = arith::SubIOp::create(
      builder, bits, integer(llvm::bit_cast<int32_t>(kRounder) - 2 * kBias));
  Value first = arith::ShRUIOp::create(builder, biasedTwice, integer(1));
  Value second = arith::SubIOp::create(builder, biasedTwice, first);
  auto toScale = [&](Value exponent) -> Value {
    return arith::BitcastOp::create(
        builder, op.getType(),
        arith::ShLIOp::create(builder, exponent, integer(kFractionBits)));
  };
  Value scale = toScale(first),
        halfway = buildMultiplyAdd(builder, lessOne, scale, scale);
  rewriter.replaceOpWithNewOp<arith::MulFOp>(op, halfway, toScale(second));
  return success();
}

/// Computes `(-1)^n * sin(x - (n + phase) * pi)`, where `n` is the integer that
/// brings the argument nearest to zero.
static Value buildSine(ImplicitLocOpBuilder &builder, Value x, double phase) {
  // The high part has 30 bits, so that its product with `n + phase` is exact.
  constexpr double kPiHigh = 0x1.921fb54p1, kPiLow = 0x1.10b4611a62633p-29;
  constexpr double kRounder = 0x1.8p52;
  // Taylor's series is within 1e-9 from this power on.
  constexpr int kHighestPower = 13;

  Value r =
      arith::ExtFOp::create(builder, withElement(x, builder.getF64Type()), x);
  auto real = [&](double number) { return buildConstant(builder, r, number); };
  Value turns =
      buildMultiplyAdd(builder, r, real(llvm::numbers::inv_pi), real(-phase));
  Value shifted = arith::AddFOp::create(builder, turns, real(kRounder));
  Value n = arith::SubFOp::create(builder, shifted, real(kRounder));
  if (phase != 0)
    n = arith::AddFOp::create(builder, n, real(phase));
  for (double part : {kPiHigh, kPiLow})
    r = buildMultiplyAdd(builder, n, real(-part), r);

  Value square = arith::MulFOp::create(builder, r, r), series;
  for (int power = kHighestPower; power > 0; power -= 2) {
    Value term = real((power % 4 == 1 ? 1 : -1) / std::tgamma(power + 1));
    series = series ? buildMultiplyAdd(builder, series, square, term) : term;
  }
  Value sine = arith::MulFOp::create(builder, r, series);

  Type bits = withElement(x, builder.getI64Type());
  Value sign = arith::ShLIOp::create(
      builder, arith::BitcastOp::create(builder, bits, shifted),
      createScalarOrSplatConstant(builder, builder.getLoc(), bits, 63));
  Value flipped = arith::XOrIOp::create(
      builder, arith::BitcastOp::create(builder, bits, sine), sign);
  return arith::TruncFOp::create(
      builder, x.getType(),
      arith::BitcastOp::create(builder, r.getType(), flipped));
}

/// Huge arguments need many more digits of pi, which `Exact` has.
template <typename Op, typename Exact>
static LogicalResult approximateWave(Op op, PatternRewriter &rewriter) {
  constexpr double kLargest = 1 << 23;
  if (!getElementTypeOrSelf(op).isF32() ||
      !LLVM::isCompatibleType(op.getType()))
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value x = op.getOperand();
  Value near =
      buildSine(builder, x, std::is_same_v<Op, math::CosOp> ? -0.5 : 0);
  Value isHuge = arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT,
                                       math::AbsFOp::create(builder, x),
                                       buildConstant(builder, x, kLargest));
  Value hasHuge = isHuge;
  if (isa<VectorType>(x.getType()))
    hasHuge =
        vector::ReductionOp::create(builder, vector::CombiningKind::OR, isHuge);
  rewriter.replaceOpWithNewOp<scf::IfOp>(
      op, hasHuge,
      [&](OpBuilder &arm, Location loc) {
        // No lane's result may depend on its neighbours.
        Value mixed = arith::SelectOp::create(arm, loc, isHuge,
                                              Exact::create(arm, loc, x), near);
        scf::YieldOp::create(arm, loc, mixed);
      },
      [&](OpBuilder &arm, Location loc) {
        scf::YieldOp::create(arm, loc, near);
      });
  return success();
}

void exg::populateApproximations(RewritePatternSet &patterns) {
  patterns.add(approximateExp)
      .add(approximateWave<math::CosOp, LLVM::CosOp>)
      .add(approximateWave<math::SinOp, LLVM::SinOp>)
      .add(approximate<math::ErfOp, kErf>)
      .add(approximate<math::TanhOp, kTanh>);
}
