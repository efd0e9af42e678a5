//===- LayerExpansions.cpp - Activations, norms and attention -------------===//

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include <cmath>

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

/// Returns the largest power of two of which `count` sum to at most one.
static Value buildShare(SequenceBuilder &builder, Value like,
                        const Extent &count) {
  Extent exponent = buildLog2(builder, builder.getLoc(), count);
  if (std::optional<int64_t> constant = exponent.getConstant())
    return builder.constant(like, std::ldexp(1.0, -*constant));
  Value power =
      arith::ShLIOp::create(builder, builder.index(1), builder.index(exponent));
  return builder.apply(Kind::Reciprocal,
                       builder.count(like, findExtent(power)));
}

namespace {
/// The weights of a softmax along the last axis are `powers * scale`.
struct SplitSoftmax {
  /// The powers are rounded to the type `element`.
  SplitSoftmax(SequenceBuilder &builder, Value input, Type element);

  Value powers, scale;
};
} // namespace

SplitSoftmax::SplitSoftmax(SequenceBuilder &builder, Value input,
                           Type element) {
  int64_t axis = shapeOf(input).size() - 1;
  Extent length = findExtent(input, axis);
  powers = builder.apply(Kind::Exp, subtractMaximum(builder, input, axis));
  // An exact scale keeps their sum below one, so that no product overflows that
  // did not before. Those of f16 cannot in f32, and it has no range to spare.
  if (!element.isF16())
    powers = builder.mul(powers, buildShare(builder, powers, length));
  powers = builder.widen(builder.convert(powers, element));
  Value total = builder.reduceKeepingDims(ReduceKind::Sum, powers, axis);
  // Without a term the product is zero, and must stay so.
  if (Extent isEmpty = 1 - Extent::min(length, 1); isEmpty != 0)
    total = builder.add(total, builder.count(total, isEmpty));
  scale = builder.apply(Kind::Reciprocal, total);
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
      product.getType().getElementType() != type.getElementType() ||
      !canHaveByteSize(type) || !canHaveByteSize(product.getRhs().getType()) ||
      product.getRhs().getType().getRank() < 2 ||
      product.getType().isDynamicDim(product.getType().getRank() - 1))
    return failure();
  Extent length = findExtent(op.getInput(), axis);
  if (product.getType().getShape().back() >= estimate(length, Assume::Large))
    return failure();

  SequenceBuilder builder(op, rewriter);
  SplitSoftmax weights(builder, op.getInput(), type.getElementType());
  SequenceBuilder later(product, rewriter);
  later.setInsertionPoint(product);
  rewriter.replaceOp(product, later.mul(MatmulOp::create(later, weights.powers,
                                                         product.getRhs()),
                                        weights.scale));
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

/// Keeps `operand` from making `x` larger where an open extent of that is one.
static Value broadcastTo(SequenceBuilder &builder, Value operand, Value x) {
  if (!isOpen(x.getType()) && !isOpen(operand.getType()))
    return operand;
  Extents shape = findShape(x);
  shape.erase(shape.begin(), shape.end() - shapeOf(operand).size());
  for (auto [extent, own] : llvm::zip_equal(shape, shapeOf(operand)))
    if (own == 1)
      extent = 1;
  return builder.broadcast(operand, shape);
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
    x = builder.mul(
        x, broadcastTo(builder, builder.widen(op.getScale()), op.getInput()));
  if (op.getBias())
    x = builder.add(
        x, broadcastTo(builder, builder.widen(op.getBias()), op.getInput()));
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
                                ArrayRef<Extent> shape) {
  Location loc = builder.getLoc();
  auto isSeen = [&](OpBuilder &body, ValueRange) -> Value {
    Value query = linalg::IndexOp::create(body, loc, 0),
          key = linalg::IndexOp::create(body, loc, 1);
    return arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ule, key,
                                 query);
  };
  return buildElementwise(builder, loc, {shape, builder.getI1Type()}, {},
                          isSeen);
}

/// Tensor cores need the weights in half precision too, and fill their tiles
/// only with enough queries and features.
static bool suitsTensorCores(AttentionOp op) {
  constexpr int64_t kMinSide = 16;
  auto isLong = [&](const Extent &side) {
    return findGreatest(side).value_or(kMinSide) >= kMinSide;
  };
  Type element = op.getType().getElementType();
  return getComputeType(element) != element && expandsForGpu(op) &&
         isLong(findShape(op.getQuery()).end()[-2]) &&
         isLong(findShape(op.getValue()).back());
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

  Extent depth = Extent::max(findShape(op.getQuery()).back(), 1);
  Value scale = op.getScale()
                    ? builder.constant(scores, op.getScale()->convertToDouble())
                : depth.getConstant()
                    ? builder.constant(scores, 1 / std::sqrt(depth.getOffset()))
                    : builder.apply(Kind::Rsqrt, builder.count(scores, depth));
  scores = builder.mul(scores, scale);
  auto keepWhere = [&](Value mask) {
    Value never =
        builder.constant(scores, -std::numeric_limits<double>::infinity());
    return builder.apply(Kind::Select, {mask, scores, never});
  };
  if (op.getMask()) {
    Value mask = broadcastTo(builder, op.getMask(), scores);
    scores = getElementTypeOrSelf(mask).isInteger(1)
                 ? keepWhere(mask)
                 : builder.add(scores, builder.widen(mask));
  }
  if (op.getCausal())
    scores = keepWhere(buildLowerTriangle(
        builder, ArrayRef<Extent>(findShape(scores)).take_back(2)));

  if (suitsTensorCores(op)) {
    Type element = op.getType().getElementType();
    SplitSoftmax weights(builder, scores, element);
    Value sums =
        MatmulOp::create(builder, weights.powers, builder.widen(op.getValue()));
    return {builder.convert(builder.mul(sums, weights.scale), element)};
  }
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
