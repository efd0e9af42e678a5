//===- TensorSimplifications.cpp - Needless moves of data -----------------===//
//
// A generic that only moves elements need not be stored: its readers can
// take the elements from its input, by composing the indexing maps.
//
//   %t = generic %a (i, j) -> (j, i)
//   %y = generic %t (i, k) ...           =>    %y = generic %a (k, i) ...
//
// The other patterns drop copies, unread inits and views of fills.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "Transforms/EmptyTensors.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Simplify/Patterns.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::exg;

/// Makes `input` read what the generic that gives it reads, which is `source`.
static LogicalResult readThrough(OpOperand &input, OpOperand &source,
                                 PatternRewriter &rewriter) {
  auto op = cast<linalg::GenericOp>(input.getOwner());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineMap &map = maps[input.getOperandNumber()];
  map = getAccess(source, map);
  // The operands must still give the extent of every loop, and the same one.
  if (!inversePermutation(concatAffineMaps(maps, op.getContext())) ||
      !selectsDims(cast<linalg::GenericOp>(source.getOwner())
                       .getMatchingIndexingMap(&source)))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    input.set(source.get());
    op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  });
  return success();
}

/// Reads through a transpose, broadcast or fill instead of from its result, so
/// that layout assignment sees how the data really lies in memory.
static LogicalResult readThroughMove(linalg::GenericOp op,
                                     PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands())
    if (OpOperand *source = getForwardedInput(input->get().getDefiningOp());
        source && succeeded(readThrough(*input, *source, rewriter)))
      return success();
  return failure();
}

/// Exporters merge the batch dimensions of a transpose, and split them again.
/// No indexing map can be read through that.
static LogicalResult transposeWithoutReshapes(tensor::ExpandShapeOp op,
                                              PatternRewriter &rewriter) {
  OpOperand *moved = getForwardedInput(op.getSrc().getDefiningOp());
  auto collapse =
      moved ? moved->get().getDefiningOp<tensor::CollapseShapeOp>() : nullptr;
  if (!collapse)
    return failure();
  AffineMap order = getAccess(*moved, getIdentityAccess(op.getSrcType()));
  if (!order.isPermutation())
    return failure();
  Extents from = findShape(collapse.getSrc()), to = findShape(op);
  SmallVector<ReassociationIndices, 4> groups = op.getReassociationIndices();
  SmallVector<AffineExpr> indices;
  for (auto [dim, merged] :
       llvm::enumerate(collapse.getReassociationIndices())) {
    ArrayRef<int64_t> split = groups[order.getDimPosition(dim)];
    if (!llvm::equal(merged, split, [&](int64_t a, int64_t b) {
          return from[a] == to[b] && collapse.getSrcType().getDimSize(a) ==
                                         op.getType().getDimSize(b);
        }))
      return failure();
    for (int64_t part : split)
      indices.push_back(rewriter.getAffineDimExpr(part));
  }
  rewriter.replaceOp(
      op, buildRearrangement(
              rewriter, op.getLoc(), TensorSpec::of(op), collapse.getSrc(),
              AffineMap::get(to.size(), 0, indices, op.getContext())));
  return success();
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
    Value empty = buildEmpty(rewriter, op.getLoc(), TensorSpec::of(init.get()));
    rewriter.modifyOpInPlace(op, [&] { init.set(empty); });
    return success();
  }
  return failure();
}

template <typename View>
static LogicalResult shrinkFill(View op, PatternRewriter &rewriter) {
  Value scalar = getFillValue(op->getOperand(0));
  if (!scalar)
    return failure();
  rewriter.replaceOp(
      op, buildFill(rewriter, op.getLoc(), TensorSpec::of(op), scalar));
  return success();
}

/// A pad of open size is no longer uniform once its source has become static.
static LogicalResult splitIrregularPad(tensor::PadOp op,
                                       PatternRewriter &rewriter) {
  if (isUniformPad(op) || !op.getConstantPaddingValue() ||
      !op->getParentOfType<GraphOp>())
    return failure();
  rewriter.replaceOp(
      op, buildPadInsertion(rewriter, op, buildPaddingFill(rewriter, op)));
  return success();
}

void exg::populateTensorSimplifications(RewritePatternSet &patterns) {
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  patterns.add(readThroughMove)
      .add(transposeWithoutReshapes)
      .add(skipIdentity)
      .add(dropUnreadInit)
      .add(splitIrregularPad)
      .add(shrinkFill<tensor::CollapseShapeOp>)
      .add(shrinkFill<tensor::ExpandShapeOp>)
      .add(shrinkFill<tensor::ExtractSliceOp>);
  populateWideningSinking(patterns);
  populateEmptyTensorRemoval(patterns);
  populateExtentResolution(patterns);
}
