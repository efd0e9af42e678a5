//===- TosaRescale.cpp - Importing TOSA's fixed-point scaling -------------===//
//
// Upstream lacks inexact rounding, and mishandles shifts and zero points that
// are not constants. The elements may still be unsigned here; they become
// signless before the IR is next verified.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "Transforms/Expand/Broadcasting.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;
using Predicate = arith::CmpIPredicate;

namespace {
/// What is known of a rescale by less than a half.
struct Downscaling {
  bool roundsTwice;
  /// As after a ReLU, results below the zero point saturate to it.
  bool dropsNegatives;
  /// No shift is below 33, so twice the zero point can be added to the halves.
  bool hasHeadroom;
};

/// Computes on scalars. 64 bits hold any product that TOSA allows.
class FixedPointBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Value constant(int64_t value, unsigned width = 64) {
    return arith::ConstantIntOp::create(*this, value, width);
  }

  Value widen(Value value, bool isUnsigned = false) {
    if (value.getType().isInteger(64))
      return value;
    if (isUnsigned)
      return arith::ExtUIOp::create(*this, getI64Type(), value);
    return arith::ExtSIOp::create(*this, getI64Type(), value);
  }

  Value narrow(Value value, Type type) {
    return type == value.getType()
               ? value
               : arith::TruncIOp::create(*this, type, value);
  }

  /// Returns `value * multiplier / 2^shift`, with halves rounded up.
  Value scale(Value value, Value multiplier, Value shift, bool roundsTwice);
  /// The same as an `i32` and plus `zero`, for a `value` of 32 bits and a shift
  /// that is 32 and `excess`.
  Value scaleDown(Value value, Value multiplier, Value excess, Value zero,
                  const Downscaling &way);

  Value saturate(Value value, Type type, bool isUnsigned);
};
} // namespace

Value FixedPointBuilder::scale(Value value, Value multiplier, Value shift,
                               bool roundsTwice) {
  Value unit = arith::ShLIOp::create(*this, constant(1), shift);
  Value bias = arith::ShRUIOp::create(*this, unit, constant(1));
  if (roundsTwice) {
    // As if the product were first rounded to its upper 33 bits.
    Value isLong =
        arith::CmpIOp::create(*this, Predicate::sgt, shift, constant(31));
    Value half =
        arith::SelectOp::create(*this, isLong, constant(1 << 30), constant(0));
    Value isNegative =
        arith::CmpIOp::create(*this, Predicate::slt, value, constant(0));
    Value below = arith::SubIOp::create(*this, bias, half);
    Value above = arith::AddIOp::create(*this, bias, half);
    bias = arith::SelectOp::create(*this, isNegative, below, above);
  }
  Value product = arith::MulIOp::create(*this, value, multiplier);
  Value sum = arith::AddIOp::create(*this, product, bias);
  return arith::ShRSIOp::create(*this, sum, shift);
}

Value FixedPointBuilder::scaleDown(Value value, Value multiplier, Value excess,
                                   Value zero, const Downscaling &way) {
  auto word = [&](int64_t number) { return constant(number, 32); };
  auto add = [&](Value a, Value b) -> Value {
    return arith::AddIOp::create(*this, a, b);
  };
  // The first rounding adds 2^30 with the sign of the value, which is one less
  // after the shift if that is negative.
  Value product = arith::MulIOp::create(*this, widen(value), widen(multiplier));
  product = add(product, constant(way.roundsTwice ? 1 << 30 : 0));
  Value upper = narrow(arith::ShRUIOp::create(*this, product, constant(31)),
                       getI32Type());
  if (way.roundsTwice && !way.dropsNegatives)
    upper = add(upper, arith::ShRSIOp::create(*this, value, word(31)));

  Value halves = arith::ShRSIOp::create(
      *this, upper, arith::ExtSIOp::create(*this, getI32Type(), excess));
  auto halve = [&](Value offset) -> Value {
    return arith::ShRSIOp::create(*this, add(halves, offset), word(1));
  };
  return way.hasHeadroom ? halve(add(add(zero, zero), word(1)))
                         : add(halve(word(1)), zero);
}

Value FixedPointBuilder::saturate(Value value, Type type, bool isUnsigned) {
  unsigned width = type.getIntOrFloatBitWidth();
  int64_t low = isUnsigned ? 0 : llvm::minIntN(width);
  unsigned wide = value.getType().getIntOrFloatBitWidth();
  int64_t high = llvm::maxIntN(std::min(width + isUnsigned, wide));
  value = arith::MaxSIOp::create(*this, value, constant(low, wide));
  return narrow(arith::MinSIOp::create(*this, value, constant(high, wide)),
                type);
}

static bool isKnownWithin(Value tensor, int64_t low, int64_t high) {
  DenseIntElementsAttr known;
  return matchPattern(tensor, m_Constant(&known)) &&
         llvm::all_of(known, [&](const APInt &value) {
           return value.sge(low) && value.sle(high);
         });
}

/// Makes the call unpredictable unless all elements of the rank-1 `tensor` are
/// in [low, high]. A constant that passes costs nothing.
static void requireWithin(ImplicitLocOpBuilder &builder, Value tensor,
                          int64_t low, int64_t high, StringRef message) {
  if (isKnownWithin(tensor, low, high))
    return;
  auto test = [&](OpBuilder &nested, ValueRange elements) -> Value {
    FixedPointBuilder body(builder.getLoc(), nested);
    Value offset = arith::SubIOp::create(body, body.widen(elements.front()),
                                         body.constant(low));
    return arith::CmpIOp::create(body, Predicate::ule, offset,
                                 body.constant(high - low));
  };
  Value holds = buildAllOf(builder, builder.getLoc(), tensor,
                           builder.getDimIdentityMap(), test);
  RequireOp::create(builder, holds, message);
}

/// Builds a generic that computes a tensor of `type` from `inputs`, which
/// broadcast as in NumPy. For a scalar result, they have one element.
static Value buildBroadcasting(
    ImplicitLocOpBuilder &builder, const TensorSpec &type, ValueRange inputs,
    function_ref<Value(FixedPointBuilder &, ValueRange)> compute) {
  SmallVector<AffineExpr> loops =
      getLoops(builder.getContext(), 0, type.shape.size());
  auto index = [&](Value input) -> IndexedTensor {
    if (loops.size() < shapeOf(input).size())
      return {input, {builder.getAffineConstantExpr(0)}};
    return readBroadcast(builder, input, type.shape, loops);
  };
  return buildAccumulation(
      builder, loops.size(), llvm::map_to_vector(inputs, index),
      {buildEmpty(builder, builder.getLoc(), type), loops},
      [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
        FixedPointBuilder body(builder.getLoc(), nested);
        return compute(body, elements);
      });
}

/// Returns the factor of a rescale that only multiplies a narrow integer by a
/// whole number, if the result fits an `i32`.
static std::optional<int64_t> findWholeFactor(tosa::RescaleOp op) {
  APInt multiplier, shift;
  if (!matchPattern(op.getMultiplier(), m_ConstantInt(&multiplier)) ||
      !matchPattern(op.getShift(), m_ConstantInt(&shift)) ||
      multiplier.isNonPositive() || shift.ugt(multiplier.countr_zero()))
    return std::nullopt;
  APInt factor = multiplier.lshr(shift.getZExtValue());
  unsigned bits = getElementTypeOrSelf(op.getInput()).getIntOrFloatBitWidth() +
                  1 + factor.getActiveBits();
  return bits <= 32 ? std::optional(factor.getSExtValue()) : std::nullopt;
}

static LogicalResult importRescale(tosa::RescaleOp op,
                                   PatternRewriter &rewriter) {
  FixedPointBuilder builder(op.getLoc(), rewriter);
  requireWithin(builder, op.getMultiplier(), 0, INT32_MAX,
                "the multiplier of a rescale must not be negative");
  requireWithin(builder, op.getShift(), 2, 62,
                "the shift of a rescale must be from 2 to 62");

  Type element = getElementTypeOrSelf(op.getType());
  bool fromUnsigned = op.getInputUnsigned() ||
                      getElementTypeOrSelf(op.getInput()).isUnsignedInteger();
  bool toUnsigned = op.getOutputUnsigned() || element.isUnsignedInteger();
  // A single rounding is within the error that inexact rounding allows.
  bool roundsTwice = op.getScale32() &&
                     op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND;
  Value inputZero = builder.widen(
      buildFirstElement(builder, op.getLoc(), op.getInputZp()), fromUnsigned);
  Value outputZero = builder.widen(
      buildFirstElement(builder, op.getLoc(), op.getOutputZp()), toUnsigned);

  // Those of quantized networks need no lanes of 64 bits.
  bool givesWords = element.isInteger(32) && !toUnsigned &&
                    isKnownWithin(op.getOutputZp(), 0, 0);
  std::optional<int64_t> factor =
      givesWords ? findWholeFactor(op) : std::nullopt;
  bool scalesDown = getElementTypeOrSelf(op.getInput()).isInteger(32) &&
                    !fromUnsigned &&
                    (givesWords || element.getIntOrFloatBitWidth() < 32) &&
                    isKnownWithin(op.getInputZp(), 0, 0) &&
                    isKnownWithin(op.getShift(), 32, 62);

  int64_t lowest =
      toUnsigned ? 0 : llvm::minIntN(element.getIntOrFloatBitWidth());
  Downscaling way{roundsTwice, isKnownWithin(op.getOutputZp(), lowest, lowest),
                  isKnownWithin(op.getShift(), 33, 62)};

  Value shift = op.getShift();
  if (DenseIntElementsAttr shifts;
      scalesDown && matchPattern(shift, m_Constant(&shifts)))
    shift = arith::ConstantOp::create(
        builder, shifts.mapValues(shifts.getElementType(),
                                  [](const APInt &bits) { return bits - 32; }));

  auto compute = [&](FixedPointBuilder &body, ValueRange elements) -> Value {
    if (scalesDown) {
      Value zero = body.narrow(outputZero, body.getI32Type());
      return body.saturate(
          body.scaleDown(elements[0], elements[1], elements[2], zero, way),
          element, toUnsigned);
    }
    Value value = arith::SubIOp::create(
        body, body.widen(elements[0], fromUnsigned), inputZero);
    if (factor)
      return arith::MulIOp::create(body, body.narrow(value, element),
                                   body.constant(*factor, 32));
    Value multiplier = body.widen(elements[1]);
    value = body.scale(value, multiplier, body.widen(elements[2]), roundsTwice);
    return body.saturate(arith::AddIOp::create(body, value, outputZero),
                         element, toUnsigned);
  };
  rewriter.replaceOp(
      op, buildBroadcasting(
              builder, TensorSpec::fit(op.getType(), findShape(op.getInput())),
              {op.getInput(), op.getMultiplier(), shift}, compute));
  return success();
}

/// Only a product of `i32` may have a shift other than 0.
static LogicalResult importRunTimeShift(tosa::MulOp op,
                                        PatternRewriter &rewriter) {
  if (matchPattern(op.getShift(), m_Constant()))
    return failure();
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Type element = getElementTypeOrSelf(op.getInput1());
  bool shifts = element.isInteger(32);
  requireWithin(builder, op.getShift(), 0, shifts ? 63 : 0,
                "the shift of a product must be 0, or at most 63 for i32");
  if (!shifts) {
    Value zero = buildTosaZero(builder, op.getLoc(), builder.getI8Type());
    rewriter.modifyOpInPlace(op, [&] { op.getShiftMutable().set(zero); });
    return success();
  }

  auto compute = [&](FixedPointBuilder &body, ValueRange elements) {
    Value lhs = body.widen(elements[0]), rhs = body.widen(elements[1]);
    Value product =
        body.scale(lhs, rhs, body.widen(elements[2]), /*roundsTwice=*/false);
    return body.narrow(product, getElementTypeOrSelf(op.getType()));
  };
  rewriter.replaceOp(
      op, buildBroadcasting(
              builder,
              TensorSpec::fit(op.getType(),
                              broadcastExtents(findShape(op.getInput1()),
                                               findShape(op.getInput2()))),
              op.getOperands(), compute));
  return success();
}

void exg::populateTosaRescaleImport(RewritePatternSet &patterns) {
  patterns.add(importRescale).add(importRunTimeShift);
}
