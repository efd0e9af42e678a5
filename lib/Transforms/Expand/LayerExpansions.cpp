//===- LayerExpansions.cpp - Activations, norms and attention -------------===//

#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::exg;
using Kind = ElementwiseKind;

/// With its maximum taken off, no element of a row overflows in `exp`.
static Value subtractMaximum(SequenceBuilder &builder, Value input,
                             int64_t axis) {
  Value x = builder.widen(input);
  return builder.sub(x, builder.reduceKeepingDims(ReduceKind::Max, x, axis));
}

static SmallVector<Value> expandSoftmax(SoftmaxOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  int64_t axis = op.getAxis();
  Value powers =
      builder.apply(Kind::Exp, subtractMaximum(builder, op.getInput(), axis));
  Value total = builder.reduceKeepingDims(ReduceKind::Sum, powers, axis);
  return {builder.convert(
      builder.mul(powers, builder.apply(Kind::Reciprocal, total)),
      op.getType())};
}

LogicalResult exg::divideAfterProduct(SoftmaxOp op, RewriterBase &rewriter) {
  auto product =
      op->hasOneUse() ? dyn_cast<MatmulOp>(*op->user_begin()) : nullptr;
  RankedTensorType type = op.getType();
  int64_t axis = op.getAxis();
  if (!product || product.getLhs() != op ||
      product->getBlock() != op->getBlock() || axis != type.getRank() - 1 ||
      axis == 0 ||
      getComputeType(type.getElementType()) != type.getElementType() ||
      !hasByteSize(type) || !hasByteSize(product.getRhs().getType()) ||
      product.getRhs().getType().getRank() < 2 ||
      product.getType().getShape().back() >= type.getDimSize(axis))
    return failure();

  SequenceBuilder builder(op, rewriter);
  Value powers =
      builder.apply(Kind::Exp, subtractMaximum(builder, op.getInput(), axis));
  // An exact scale keeps their sum below one, so that no product overflows that
  // did not before.
  powers = builder.mul(
      powers, builder.constant(powers, 1.0 / llvm::bit_ceil<uint64_t>(
                                                 type.getDimSize(axis))));
  Value share =
      builder.apply(Kind::Reciprocal,
                    builder.reduceKeepingDims(ReduceKind::Sum, powers, axis));
  SequenceBuilder later(product, rewriter);
  later.setInsertionPoint(product);
  rewriter.replaceOp(
      product,
      later.mul(MatmulOp::create(later, powers, product.getRhs()), share));
  rewriter.eraseOp(op);
  return success();
}

static SmallVector<Value> expandLogSoftmax(LogSoftmaxOp op,
                                           RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  int64_t axis = op.getAxis();
  Value shifted = subtractMaximum(builder, op.getInput(), axis);
  Value total = builder.reduceKeepingDims(
      ReduceKind::Sum, builder.apply(Kind::Exp, shifted), axis);
  return {builder.convert(builder.sub(shifted, builder.apply(Kind::Log, total)),
                          op.getType())};
}

template <typename NormOp>
static Value buildNorm(NormOp op, RewriterBase &rewriter, bool centres) {
  SequenceBuilder builder(op, rewriter);
  auto axes =
      llvm::to_vector(llvm::seq<int64_t>(op.getAxis(), op.getType().getRank()));
  Value x = builder.widen(op.getInput());
  if (centres)
    x = builder.sub(x, builder.reduceKeepingDims(ReduceKind::Mean, x, axes));
  Value meanSquare =
      builder.reduceKeepingDims(ReduceKind::Mean, builder.mul(x, x), axes);
  Value epsilon = builder.constant(x, op.getEpsilon().convertToDouble());
  x = builder.mul(x,
                  builder.apply(Kind::Rsqrt, builder.add(meanSquare, epsilon)));
  if (op.getScale())
    x = builder.mul(x, builder.widen(op.getScale()));
  if (op.getBias())
    x = builder.add(x, builder.widen(op.getBias()));
  return builder.convert(x, op.getType());
}

static SmallVector<Value> expandLayerNorm(LayerNormOp op,
                                          RewriterBase &rewriter) {
  return {buildNorm(op, rewriter, /*centres=*/true)};
}

static SmallVector<Value> expandRmsNorm(RmsNormOp op, RewriterBase &rewriter) {
  return {buildNorm(op, rewriter, /*centres=*/false)};
}

static SmallVector<Value> expandGelu(GeluOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Value x = builder.widen(op.getInput());
  auto scale = [&](Value value, double factor) {
    return builder.mul(value, builder.constant(x, factor));
  };
  Value gate;
  if (op.getApproximate()) {
    // This is (1 + tanh(u)) / 2, without its cancellation for negative u.
    Value cubic =
        builder.add(x, scale(builder.mul(builder.mul(x, x), x), 0.044715));
    gate = builder.apply(Kind::Sigmoid,
                         scale(cubic, 2 * std::sqrt(2 / llvm::numbers::pi)));
  } else {
    Value curve = builder.apply(Kind::Erf, scale(x, llvm::numbers::inv_sqrt2));
    gate = scale(builder.add(curve, builder.constant(x, 1)), 0.5);
  }
  return {builder.convert(builder.mul(x, gate), op.getType())};
}

/// Returns the `i1` matrix of `shape` that is true on and below its diagonal.
static Value buildLowerTriangle(SequenceBuilder &builder,
                                ArrayRef<int64_t> shape) {
  Location loc = builder.getLoc();
  auto isSeen = [&](OpBuilder &body, ValueRange) -> Value {
    Value query = linalg::IndexOp::create(body, loc, 0),
          key = linalg::IndexOp::create(body, loc, 1);
    return arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ule, key,
                                 query);
  };
  return buildElementwise(builder, loc,
                          RankedTensorType::get(shape, builder.getI1Type()), {},
                          isSeen);
}

static SmallVector<Value> expandAttention(AttentionOp op,
                                          RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  auto lastTwoSwapped =
      llvm::to_vector(llvm::seq(op.getKey().getType().getRank()));
  std::reverse(lastTwoSwapped.end() - 2, lastTwoSwapped.end());
  Value keys =
      TransposeOp::create(builder, builder.widen(op.getKey()), lastTwoSwapped);
  Value scores = MatmulOp::create(builder, builder.widen(op.getQuery()), keys);

  double depth = std::max<int64_t>(shapeOf(op.getQuery()).back(), 1);
  double scale =
      op.getScale() ? op.getScale()->convertToDouble() : 1 / std::sqrt(depth);
  scores = builder.mul(scores, builder.constant(scores, scale));
  auto keepWhere = [&](Value mask) {
    Value never =
        builder.constant(scores, -std::numeric_limits<double>::infinity());
    return builder.apply(Kind::Select, {mask, scores, never});
  };
  if (Value mask = op.getMask())
    scores = getElementTypeOrSelf(mask).isInteger(1)
                 ? keepWhere(mask)
                 : builder.add(scores, builder.widen(mask));
  if (op.getCausal())
    scores =
        keepWhere(buildLowerTriangle(builder, shapeOf(scores).take_back(2)));

  Value weights =
      SoftmaxOp::create(builder, scores, shapeOf(scores).size() - 1);
  return {builder.convert(
      MatmulOp::create(builder, weights, builder.widen(op.getValue())),
      op.getType())};
}

void exg::attachLayerSequences(MLIRContext *context) {
  attachSequences<expandSoftmax, expandLogSoftmax, expandLayerNorm,
                  expandRmsNorm, expandGelu, expandAttention>(context);
}
