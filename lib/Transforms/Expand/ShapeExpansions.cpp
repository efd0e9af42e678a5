//===- ShapeExpansions.cpp - Ops that rearrange elements ------------------===//

#include "IR/Inference.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

static SmallVector<Value> expandReshape(ReshapeOp op, RewriterBase &rewriter) {
  Location loc = op.getLoc();
  RankedTensorType type = op.getType();
  if (type.getNumElements() == 0)
    return {buildEmpty(rewriter, loc, type)};

  Value result = op.getInput();
  auto regroup = [&](RankedTensorType to) {
    RankedTensorType from = tensorTypeOf(result);
    std::optional<SmallVector<ReassociationIndices>> groups =
        getReassociationIndicesForReshape(from, to);
    if (groups && from.getRank() > to.getRank())
      result =
          tensor::CollapseShapeOp::create(rewriter, loc, to, result, *groups);
    else if (groups)
      result =
          tensor::ExpandShapeOp::create(rewriter, loc, to, result, *groups);
  };
  // What is neither a merge nor a split of dimensions goes by way of one row.
  regroup(type);
  if (result.getType() != type) {
    regroup(type.clone({type.getNumElements()}));
    regroup(type);
  }
  return {result};
}

static SmallVector<Value> expandTranspose(TransposeOp op,
                                          RewriterBase &rewriter) {
  Value init = buildEmpty(rewriter, op.getLoc(), op.getType());
  return linalg::TransposeOp::create(rewriter, op.getLoc(), op.getInput(), init,
                                     op.getPermutation())
      ->getResults();
}

static SmallVector<Value> expandConcat(ConcatOp op, RewriterBase &rewriter) {
  return {tensor::ConcatOp::create(rewriter, op.getLoc(), op.getType(),
                                   op.getAxis(), op.getInputs())};
}

static SmallVector<Value> expandPad(PadOp op, RewriterBase &rewriter) {
  TypedAttr value = op.getValue().value_or(
      rewriter.getZeroAttr(op.getType().getElementType()));
  Value padding = arith::ConstantOp::create(rewriter, op.getLoc(), value);
  return {tensor::PadOp::create(
      rewriter, op.getLoc(), op.getType(), op.getInput(),
      getAsIndexOpFoldResult(op.getContext(), op.getLow()),
      getAsIndexOpFoldResult(op.getContext(), op.getHigh()), padding)};
}

static SmallVector<Value> expandSlice(SliceOp op, RewriterBase &rewriter) {
  SmallVector<OpFoldResult> strides(op.getSizes().size(),
                                    rewriter.getIndexAttr(1));
  return {tensor::ExtractSliceOp::create(
      rewriter, op.getLoc(), op.getType(), op.getInput(),
      getAsIndexOpFoldResult(op.getContext(), op.getOffsets()),
      getAsIndexOpFoldResult(op.getContext(), op.getSizes()), strides)};
}

void exg::attachShapeSequences(MLIRContext *context) {
  attachSequences<expandReshape, expandTranspose, expandConcat, expandPad,
                  expandSlice>(context);
}
