//===- EmptyTensors.cpp - Work on tensors without elements ----------------===//

#include "Transforms/EmptyTensors.h"

#include "Analysis/Indexing.h"
#include "Transforms/TensorBuilders.h"

using namespace mlir;
using namespace mlir::exg;

static bool isEmpty(Type type) {
  return llvm::is_contained(cast<ShapedType>(type).getShape(), 0);
}

static LogicalResult skipEmptyLoops(linalg::GenericOp op,
                                    PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics() ||
      !llvm::is_contained(op.getStaticLoopRanges(), 0))
    return failure();
  rewriter.replaceOp(op, op.getDpsInits());
  return success();
}

template <typename View>
static LogicalResult skipEmptyView(View op, PatternRewriter &rewriter) {
  if (!isEmpty(op.getType()))
    return failure();
  rewriter.replaceOp(op, buildEmpty(rewriter, op.getLoc(), TensorSpec::of(op)));
  return success();
}

static LogicalResult skipEmptyInsert(tensor::InsertSliceOp op,
                                     PatternRewriter &rewriter) {
  if (!isEmpty(op.getSourceType()))
    return failure();
  rewriter.replaceOp(op, op.getDest());
  return success();
}

static LogicalResult fillPadOfEmpty(tensor::PadOp op,
                                    PatternRewriter &rewriter) {
  if (!isUniformPad(op) || !isEmpty(op.getSourceType()))
    return failure();
  rewriter.replaceOp(op, buildPaddingFill(rewriter, op));
  return success();
}

void exg::populateEmptyTensorRemoval(RewritePatternSet &patterns) {
  patterns.add(skipEmptyLoops)
      .add(skipEmptyView<tensor::CollapseShapeOp>)
      .add(skipEmptyView<tensor::ExpandShapeOp>)
      .add(skipEmptyView<tensor::ExtractSliceOp>)
      .add(skipEmptyInsert)
      .add(fillPadOfEmpty);
}
