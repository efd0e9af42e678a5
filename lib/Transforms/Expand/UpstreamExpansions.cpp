//===- UpstreamExpansions.cpp - The sequences of upstream's tensor ops ----===//

#include "Analysis/Indexing.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult expandAggregate(linalg::SoftmaxOp op,
                                     PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics())
    return failure();
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  rewriter.replaceOp(op, *results);
  return success();
}

static LogicalResult expandPack(linalg::PackOp op, PatternRewriter &rewriter) {
  FailureOr<linalg::LowerPackResult> steps =
      linalg::lowerPack(rewriter, op, /*lowerPadLikeWithInsertSlice=*/false);
  if (failed(steps))
    return failure();
  rewriter.setInsertionPoint(steps->transposeOp);
  return linalg::generalizeNamedOp(rewriter, steps->transposeOp);
}

static LogicalResult expandUnpack(linalg::UnPackOp op,
                                  PatternRewriter &rewriter) {
  return linalg::lowerUnPack(rewriter, op,
                             /*lowerUnpadLikeWithExtractSlice=*/false);
}

static LogicalResult expandGenerate(tensor::GenerateOp op,
                                    PatternRewriter &rewriter) {
  return linalg::rewriteInDestinationPassingStyle(rewriter, op);
}

/// Makes the amounts of a pad attributes if they are constants. Any pad that is
/// then still not uniform becomes an insertion into its padding.
static LogicalResult expandPad(tensor::PadOp op, PatternRewriter &rewriter) {
  if (isUniformPad(op) || !op.getType().hasStaticShape())
    return failure();
  std::optional<SmallVector<int64_t>> low =
      getConstantIntValues(op.getMixedLowPad());
  std::optional<SmallVector<int64_t>> high =
      getConstantIntValues(op.getMixedHighPad());
  if (op->getNumOperands() == 1 || !low || !high) {
    op.setNofold(false);
    return linalg::rewriteInDestinationPassingStyle(rewriter, op);
  }
  rewriter.modifyOpInPlace(op, [&] {
    op.getLowMutable().clear();
    op.getHighMutable().clear();
    op.setStaticLow(*low);
    op.setStaticHigh(*high);
  });
  return success();
}

/// Expands an op whose only operand is the value of all elements.
template <typename Op>
static LogicalResult expandToFill(Op op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 1)
    return failure();
  rewriter.replaceOp(
      op, buildFill(rewriter, op.getLoc(), op.getType(), op->getOperand(0)));
  return success();
}

static LogicalResult expandBitcast(tensor::BitcastOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getType().hasStaticShape())
    return failure();
  auto convert = [&](OpBuilder &body, ValueRange elements) -> Value {
    return arith::BitcastOp::create(
        body, op.getLoc(), op.getType().getElementType(), elements.front());
  };
  rewriter.replaceOp(op, buildElementwise(rewriter, op.getLoc(), op.getType(),
                                          op.getSource(), convert));
  return success();
}

static LogicalResult expandReshape(tensor::ReshapeOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getType().hasStaticShape() || !op.getSource().getType().hasRank())
    return failure();
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getSource());
  return success();
}

void exg::populatePackExpansion(RewritePatternSet &patterns) {
  patterns.add(expandPack);
}

void exg::populateUpstreamExpansions(RewritePatternSet &patterns) {
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  linalg::populateLinalgNamedOpsGeneralizationPatterns(patterns);
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  populatePackExpansion(patterns);
  patterns.add(expandAggregate)
      .add(expandUnpack)
      .add(expandGenerate)
      .add(expandPad)
      .add(expandToFill<tensor::SplatOp>)
      .add(expandToFill<tensor::FromElementsOp>)
      .add(expandBitcast)
      .add(expandReshape);
}
