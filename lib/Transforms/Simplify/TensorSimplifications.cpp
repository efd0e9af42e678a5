//===- TensorSimplifications.cpp - Needless moves of data -----------------===//

#include "Analysis/Indexing.h"
#include "Transforms/EmptyTensors.h"
#include "Transforms/Simplify/Patterns.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::exg;

/// Reads through a transpose, broadcast or fill instead of from its result, so
/// that layout assignment sees how the data really lies in memory.
static LogicalResult readThroughMove(linalg::GenericOp op,
                                     PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    OpOperand *source = getForwardedInput(input->get().getDefiningOp());
    if (!source)
      continue;
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    AffineMap &map = maps[input->getOperandNumber()];
    map = getAccess(*source, map);
    // The operands must still give the extent of every loop, and the same one.
    if (!inversePermutation(concatAffineMaps(maps, op.getContext())) ||
        !selectsDims(cast<linalg::GenericOp>(source->getOwner())
                         .getMatchingIndexingMap(source)))
      continue;
    rewriter.modifyOpInPlace(op, [&] {
      input->set(source->get());
      op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    });
    return success();
  }
  return failure();
}

static LogicalResult skipIdentity(linalg::GenericOp op,
                                  PatternRewriter &rewriter) {
  OpOperand *input = getForwardedInput(op);
  if (!input || input->get().getType() != op.getResult(0).getType())
    return failure();
  AffineMap identity =
      getIdentityAccess(cast<ShapedType>(input->get().getType()));
  if (getAccess(*input, identity) != identity)
    return failure();
  rewriter.replaceOp(op, input->get());
  return success();
}

/// Drops the false dependence on an init that is overwritten unread.
static LogicalResult dropUnreadInit(linalg::GenericOp op,
                                    PatternRewriter &rewriter) {
  if (!LoopNest::get(op))
    return failure();
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (readsElements(init) || init.get().getDefiningOp<tensor::EmptyOp>())
      continue;
    Value empty = buildEmpty(rewriter, op.getLoc(), init.get().getType());
    rewriter.modifyOpInPlace(op, [&] { init.set(empty); });
    return success();
  }
  return failure();
}

template <typename View>
static LogicalResult shrinkFill(View op, PatternRewriter &rewriter) {
  Value scalar = getFillValue(op->getOperand(0));
  if (!scalar || !op.getType().hasStaticShape())
    return failure();
  rewriter.replaceOp(op,
                     buildFill(rewriter, op.getLoc(), op.getType(), scalar));
  return success();
}

void exg::populateTensorSimplifications(RewritePatternSet &patterns) {
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  patterns.add(readThroughMove)
      .add(skipIdentity)
      .add(dropUnreadInit)
      .add(shrinkFill<tensor::CollapseShapeOp>)
      .add(shrinkFill<tensor::ExpandShapeOp>)
      .add(shrinkFill<tensor::ExtractSliceOp>);
  populateEmptyTensorRemoval(patterns);
}
