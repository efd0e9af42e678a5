//===- UpstreamExpansions.cpp - The sequences of upstream's tensor ops ----===//

#include "Analysis/Indexing.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/ExtentRules.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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

/// Upstream's decomposition takes it on trust that the parts fit together.
static LogicalResult expandConcat(tensor::ConcatOp op,
                                  PatternRewriter &rewriter) {
  if (op->getParentOfType<GraphOp>()) {
    Admission admission(rewriter, op.getLoc());
    Extents first = findShape(op.getInputs().front());
    for (Value part : op.getInputs().drop_front())
      for (auto [dim, extent] : llvm::enumerate(findShape(part)))
        if (dim != op.getDim())
          admission.equal(extent, first[dim],
                          "the parts of a concatenation differ");
  }
  // The verifier would refuse an insertion of open size into an empty tensor.
  if (llvm::is_contained(op.getType().getShape(), 0)) {
    Extents shape = findShape(op.getInputs().front());
    for (Value part : op.getInputs().drop_front())
      shape[op.getDim()] += findExtent(part, op.getDim());
    rewriter.replaceOp(op, buildEmpty(rewriter, op.getLoc(),
                                      TensorSpec::fit(op.getType(), shape)));
    return success();
  }
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (failed(results))
    return failure();
  rewriter.replaceOp(op, *results);
  return success();
}

static LogicalResult expandGenerate(tensor::GenerateOp op,
                                    PatternRewriter &rewriter) {
  return linalg::rewriteInDestinationPassingStyle(rewriter, op);
}

/// Outside graphs, upstream's own bufferization takes the ops of dynamic shape.
static bool staysAsItIs(Operation *op) {
  return isOpen(op->getResult(0).getType()) && !op->getParentOfType<GraphOp>();
}

/// Builds a tensor of the type of `op` that is all padding.
static Value buildPadding(RewriterBase &rewriter, tensor::PadOp op) {
  if (op.getConstantPaddingValue())
    return buildPaddingFill(rewriter, op);
  auto padding = tensor::GenerateOp::create(
      rewriter, op.getLoc(), op.getType(),
      buildOpenSizes(rewriter, op.getLoc(), op.getType(), findShape(op)));
  padding.getBody().takeBody(op.getRegion());
  return padding;
}

/// Makes the amounts of a pad attributes if they are constants. Any pad that is
/// then still not uniform becomes an insertion into its padding.
static LogicalResult expandPad(tensor::PadOp op, PatternRewriter &rewriter) {
  if (isUniformPad(op) || staysAsItIs(op))
    return failure();
  SmallVector<OpFoldResult> low = op.getMixedLowPad(),
                            high = op.getMixedHighPad();
  // These already hold an attribute for each constant.
  size_t numOpen = llvm::count_if(llvm::concat<OpFoldResult>(low, high),
                                  llvm::IsaPred<Value>);
  if (numOpen == op.getLow().size() + op.getHigh().size()) {
    if (op->getParentOfType<GraphOp>())
      admitExtentsOf(op);
    Value padding = buildPadding(rewriter, op);
    // The verifier would refuse an insertion into an empty tensor.
    rewriter.replaceOp(op, llvm::is_contained(op.getType().getShape(), 0)
                               ? padding
                               : buildPadInsertion(rewriter, op, padding));
    return success();
  }
  Type type = tensor::PadOp::inferResultType(
      op.getSourceType(), decomposeMixedValues(low).first,
      decomposeMixedValues(high).first, op.getType().getShape());
  auto folded = tensor::PadOp::create(
      rewriter, op.getLoc(), type, op.getSource(), low, high, op.getNofold());
  folded.getRegion().takeBody(op.getRegion());
  rewriter.replaceOp(
      op, SequenceBuilder(op, rewriter).retype(folded, op.getType()));
  return success();
}

/// Expands an op whose first operand is the value of all elements.
template <typename Op>
static LogicalResult expandToFill(Op op, PatternRewriter &rewriter) {
  if ((isa<tensor::FromElementsOp>(op) && op->getNumOperands() != 1) ||
      staysAsItIs(op))
    return failure();
  rewriter.replaceOp(op, buildFill(rewriter, op.getLoc(), TensorSpec::of(op),
                                   op->getOperand(0)));
  return success();
}

static LogicalResult expandBitcast(tensor::BitcastOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getType().hasRank() || staysAsItIs(op))
    return failure();
  auto convert = [&](OpBuilder &body, ValueRange elements) -> Value {
    return arith::BitcastOp::create(
        body, op.getLoc(), op.getType().getElementType(), elements.front());
  };
  rewriter.replaceOp(op,
                     buildElementwise(rewriter, op.getLoc(), TensorSpec::of(op),
                                      op.getSource(), convert));
  return success();
}

static LogicalResult expandReshape(tensor::ReshapeOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getType().hasRank() || !op.getSource().getType().hasRank() ||
      staysAsItIs(op))
    return failure();
  Location loc = op.getLoc();
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(op.getType().getShape()))
    if (ShapedType::isDynamic(size))
      sizes.push_back(getValueOrCreateCastToIndexLike(
          rewriter, loc, rewriter.getIndexType(),
          rewriter.createOrFold<tensor::ExtractOp>(
              loc, op.getShape(), buildExtent(rewriter, loc, dim))));
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getSource(),
                                         sizes);
  return success();
}

void exg::populatePackExpansion(RewritePatternSet &patterns) {
  patterns.add(expandPack);
}

void exg::populateUpstreamExpansions(RewritePatternSet &patterns) {
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  linalg::populateLinalgNamedOpsGeneralizationPatterns(patterns);

  populatePackExpansion(patterns);
  patterns.add(expandAggregate)
      .add(expandConcat)
      .add(expandUnpack)
      .add(expandGenerate)
      .add(expandPad)
      .add(expandToFill<tensor::SplatOp>)
      .add(expandToFill<tensor::FromElementsOp>)
      .add(expandBitcast)
      .add(expandReshape);
}
