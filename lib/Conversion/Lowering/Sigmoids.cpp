//===- Sigmoids.cpp - tanh and erf as rational functions ------------------===//

#include "Conversion/Lowering/Sigmoids.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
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
                           float number) {
  return createScalarOrSplatConstant(builder, builder.getLoc(), like.getType(),
                                     APFloat(number));
}

/// Estrin's scheme, whose chain of steps is half as long as Horner's. A loop
/// with a small state waits on that chain.
static Value buildPolynomial(ImplicitLocOpBuilder &builder, Value x,
                             ArrayRef<float> coefficients) {
  constexpr auto kFusible = arith::FastMathFlags::contract;
  SmallVector<Value> terms;
  for (float coefficient : coefficients)
    terms.push_back(buildConstant(builder, x, coefficient));
  for (; terms.size() > 1; x = arith::MulFOp::create(builder, x, x)) {
    SmallVector<Value> pairs;
    for (size_t k = 0; k + 1 < terms.size(); k += 2)
      pairs.push_back(arith::AddFOp::create(
          builder, terms[k],
          arith::MulFOp::create(builder, terms[k + 1], x, kFusible), kFusible));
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

void exg::populateSigmoidApproximations(RewritePatternSet &patterns) {
  patterns.add(approximate<math::ErfOp, kErf>)
      .add(approximate<math::TanhOp, kTanh>);
}
