//===- ShapeExpansions.cpp - Ops that rearrange elements ------------------===//

#include "IR/Inference.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/Scalars.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The dimensions of two shapes, in groups that have equally many elements.
struct Groups {
  /// `isProved` says that the shapes as a whole are proved to be such.
  Groups(ArrayRef<Extent> from, ArrayRef<Extent> to, bool isProved);

  SmallVector<ReassociationIndices> merged, split;
};
} // namespace

Groups::Groups(ArrayRef<Extent> from, ArrayRef<Extent> to, bool isProved) {
  if (from.empty() || to.empty())
    return;
  int64_t doneFrom = 0, doneTo = 0;
  auto close = [&](int64_t endFrom, int64_t endTo) {
    merged.push_back(llvm::to_vector<2>(
        llvm::seq(std::exchange(doneFrom, endFrom), endFrom)));
    split.push_back(
        llvm::to_vector<2>(llvm::seq(std::exchange(doneTo, endTo), endTo)));
  };
  for (int64_t i = 1; isProved && i < static_cast<int64_t>(from.size()); ++i) {
    Extent group = multiplyAll(from.slice(doneFrom, i - doneFrom));
    for (int64_t j = doneTo + 1; j < static_cast<int64_t>(to.size()); ++j) {
      if (multiplyAll(to.slice(doneTo, j - doneTo)) == group) {
        close(i, j);
        break;
      }
    }
  }
  close(from.size(), to.size());
}

/// Merges as few dimensions as it can, and then splits them.
static Value buildByMerging(SequenceBuilder &builder, Value input,
                            ArrayRef<Extent> shape) {
  Type element = getElementTypeOrSelf(input);
  TensorSpec from(findShape(input), element), to(shape, element);
  Extent before = multiplyAll(from.shape), after = multiplyAll(shape);
  builder.admit().equal(before, after,
                        "a reshape changes the number of elements");
  for (const Extent &extent : shape)
    builder.admit().atMost(0, extent, "a size is negative");
  if (before == 0 || after == 0 ||
      (after.getConstant() && before.getConstant() && before != after))
    return buildEmpty(builder, builder.getLoc(), to);
  // Only dimensions of one can be added to, or taken from, a scalar.
  if (from.shape.empty())
    to = to.with(Extents(shape.size(), 1));
  if (shape.empty())
    from = from.with(Extents(from.shape.size(), 1));

  Groups groups(from.shape, shape, before == after);
  Value result = tensor::CastOp::create(builder, from.type, input);
  if (groups.merged.size() != from.shape.size())
    result = tensor::CollapseShapeOp::create(builder, result, groups.merged);
  if (groups.split.size() == shape.size())
    return result;
  result = builder.retype(result, tensor::CollapseShapeOp::inferCollapsedType(
                                      to.type, groups.split));
  return tensor::ExpandShapeOp::create(
      builder, to.type, result, groups.split,
      UnitSlice(builder, builder.getLoc(), to).sizes);
}

static SmallVector<Value> expandReshape(ReshapeOp op, RewriterBase &rewriter) {
  Location loc = op.getLoc();
  RankedTensorType type = op.getType();
  if (isOpen(type) || isOpen(op.getInput().getType())) {
    SequenceBuilder builder(op, rewriter);
    return {buildByMerging(builder, op.getInput(), findShape(op))};
  }
  if (type.getNumElements() == 0)
    return {buildEmpty(rewriter, loc, type)};

  Value input = op.getInput();
  RankedTensorType from = tensorTypeOf(input);
  std::optional<SmallVector<ReassociationIndices>> groups =
      getReassociationIndicesForReshape(from, type);
  if (groups && from.getRank() > type.getRank())
    return {
        tensor::CollapseShapeOp::create(rewriter, loc, type, input, *groups)};
  if (groups)
    return {tensor::ExpandShapeOp::create(rewriter, loc, type, input, *groups)};
  SequenceBuilder builder(op, rewriter);
  return {buildByMerging(builder, input, toExtents(type.getShape()))};
}

static SmallVector<Value> expandTranspose(TransposeOp op,
                                          RewriterBase &rewriter) {
  Value init = buildEmpty(
      rewriter, op.getLoc(),
      TensorSpec::fit(op.getType(), applyPermutation(findShape(op.getInput()),
                                                     op.getPermutation())));
  return linalg::TransposeOp::create(rewriter, op.getLoc(), op.getInput(), init,
                                     op.getPermutation())
      ->getResults();
}

static SmallVector<Value> expandConcat(ConcatOp op, RewriterBase &rewriter) {
  return {tensor::ConcatOp::create(rewriter, op.getLoc(), op.getType(),
                                   op.getAxis(), op.getInputs())};
}

static SmallVector<Value> expandPad(PadOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Value padding = op.getValue()
                      ? arith::ConstantOp::create(builder, *op.getValue())
                      : buildZero(builder, op.getType().getElementType());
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
