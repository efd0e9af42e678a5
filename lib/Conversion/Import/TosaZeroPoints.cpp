//===- TosaZeroPoints.cpp - Zero points that upstream cannot lower --------===//
//
// Upstream needs constant zero points. Others are applied here by ops of their
// own, around a TOSA op that then works on wider integers with zero points 0.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Inference.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

Value exg::buildTosaZero(OpBuilder &builder, Location loc, Type element) {
  auto type = RankedTensorType::get({1}, element);
  return tosa::ConstOp::create(builder, loc, type,
                               cast<ElementsAttr>(builder.getZeroAttr(type)));
}

static bool isConstant(OpOperand &operand) {
  return matchPattern(operand.get(), m_Constant());
}

/// Whether `value` has integers that an `i16` holds, less any zero point.
static bool isNarrow(Value value) {
  auto type = dyn_cast<IntegerType>(getElementTypeOrSelf(value));
  return type && type.getWidth() < 16;
}

/// Makes `zeroPoint` a constant 0 of type `element`, and returns what it held.
static Value takeZeroPoint(OpBuilder &builder, OpOperand &zeroPoint,
                           Type element) {
  Location loc = zeroPoint.getOwner()->getLoc();
  Value scalar = buildFirstElement(builder, loc, zeroPoint.get());
  zeroPoint.set(buildTosaZero(builder, loc, element));
  return scalar;
}

/// TOSA allows wide integers and floats no zero point but 0.
static void requireZero(OpBuilder &builder, OpOperand &zeroPoint) {
  if (isConstant(zeroPoint))
    return;
  ImplicitLocOpBuilder b(zeroPoint.getOwner()->getLoc(), builder);
  Type type = getElementTypeOrSelf(zeroPoint.get());
  Value value = takeZeroPoint(b, zeroPoint, type);
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type));
  Value holds;
  if (type.isFloat())
    holds = arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, value, zero);
  else
    holds = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value, zero);
  RequireOp::create(b, holds, "only 8-bit integers may have a zero point");
}

static void subtractZeroPoint(OpBuilder &builder, OpOperand &input,
                              OpOperand &zeroPoint) {
  if (!isNarrow(input.get()))
    return requireZero(builder, zeroPoint);
  Location loc = input.getOwner()->getLoc();
  Type wide = builder.getI16Type();
  Value offset = arith::ExtSIOp::create(
      builder, loc, wide, takeZeroPoint(builder, zeroPoint, wide));
  auto subtract = [&](OpBuilder &body, ValueRange elements) -> Value {
    Value value = arith::ExtSIOp::create(body, loc, wide, elements[0]);
    return arith::SubIOp::create(body, loc, value, elements[1]);
  };
  input.set(buildElementwise(builder, loc,
                             TensorSpec::of(input.get()).with(wide),
                             {input.get(), offset}, subtract));
}

/// Widens `result`, and gives its users the saturated sum with `zeroPoint`.
static void addZeroPoint(RewriterBase &rewriter, OpResult result,
                         OpOperand &zeroPoint) {
  if (!isNarrow(result))
    return requireZero(rewriter, zeroPoint);
  Location loc = result.getLoc();
  RankedTensorType type = tensorTypeOf(result);
  Type wide = rewriter.getI16Type();
  Value offset = arith::ExtSIOp::create(
      rewriter, loc, wide, takeZeroPoint(rewriter, zeroPoint, wide));
  auto add = [&](OpBuilder &nested, ValueRange elements) -> Value {
    ImplicitLocOpBuilder body(loc, nested);
    unsigned width = type.getElementTypeBitWidth();
    Value low = arith::ConstantIntOp::create(body, wide, llvm::minIntN(width));
    Value high = arith::ConstantIntOp::create(body, wide, llvm::maxIntN(width));
    Value sum = arith::AddIOp::create(body, elements[0], elements[1]);
    sum = arith::MinSIOp::create(body, arith::MaxSIOp::create(body, sum, low),
                                 high);
    return arith::TruncIOp::create(body, type.getElementType(), sum);
  };
  result.setType(type.clone(wide));
  rewriter.setInsertionPointAfterValue(result);
  Value sum = buildElementwise(
      rewriter, loc, TensorSpec::of(result).with(type.getElementType()),
      {result, offset}, add);
  rewriter.replaceAllUsesExcept(result, sum, sum.getDefiningOp());
}

/// Upstream pads the weights of a transposed convolution with a value of the
/// input's type, so integers of two widths must be made one.
static bool needsOneWidth(Operation *op) {
  return isa<tosa::TransposeConv2DOp>(op) &&
         getElementTypeOrSelf(op->getOperand(0)) !=
             getElementTypeOrSelf(op->getOperand(1));
}

/// A product starts with its two factors, and ends with their zero points.
template <typename Op>
static LogicalResult separateFromProduct(Op op, PatternRewriter &rewriter) {
  MutableArrayRef<OpOperand> factors = op->getOpOperands().take_front(2),
                             zeroPoints = op->getOpOperands().take_back(2);
  if (llvm::all_of(zeroPoints, isConstant) && !needsOneWidth(op))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    for (auto [factor, zeroPoint] : llvm::zip_equal(factors, zeroPoints))
      subtractZeroPoint(rewriter, factor, zeroPoint);
  });
  return success();
}

/// The operands are the input, its zero point and that of the result.
template <typename Op>
static LogicalResult separateFromUnary(Op op, PatternRewriter &rewriter) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  if (llvm::all_of(operands.drop_front(), isConstant))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    subtractZeroPoint(rewriter, operands[0], operands[1]);
    addZeroPoint(rewriter, op->getOpResult(0), operands[2]);
  });
  return success();
}

void exg::populateTosaZeroPointImport(RewritePatternSet &patterns) {
  patterns.add(separateFromProduct<tosa::Conv2DOp>)
      .add(separateFromProduct<tosa::Conv3DOp>)
      .add(separateFromProduct<tosa::DepthwiseConv2DOp>)
      .add(separateFromProduct<tosa::MatMulOp>)
      .add(separateFromProduct<tosa::TransposeConv2DOp>)
      .add(separateFromUnary<tosa::AvgPool2dOp>)
      .add(separateFromUnary<tosa::NegateOp>);
}
