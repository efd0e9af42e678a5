//===- AmbiguousSlices.cpp - Folding constants into some slices -----------===//
//
// A slice is *ambiguous* if it drops some dimensions of one element and keeps
// others. When upstream folds a constant into one, it guesses anew which are
// which, and so casts `1x?x?` to `?x?x1`.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Simplify/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::exg;

static Value getPart(tensor::ExtractSliceOp op) { return op.getResult(); }
static Value getPart(tensor::InsertSliceOp op) { return op.getSource(); }
static Value getWhole(tensor::ExtractSliceOp op) { return op.getSource(); }
static Value getWhole(tensor::InsertSliceOp op) { return op.getDest(); }

namespace {
/// Leaves to `upstream` only the slices that are not ambiguous.
template <typename Slice>
class FoldSliceConstants : public OpRewritePattern<Slice> {
public:
  explicit FoldSliceConstants(std::unique_ptr<RewritePattern> upstream)
      : OpRewritePattern<Slice>(upstream->getContext()),
        upstream(std::move(upstream)) {}

  LogicalResult matchAndRewrite(Slice op,
                                PatternRewriter &rewriter) const override;

private:
  std::unique_ptr<RewritePattern> upstream;
};
} // namespace

template <typename Slice>
LogicalResult
FoldSliceConstants<Slice>::matchAndRewrite(Slice op,
                                           PatternRewriter &rewriter) const {
  SmallVector<OpFoldResult> offsets = op.getMixedOffsets(),
                            sizes = op.getMixedSizes(),
                            strides = op.getMixedStrides();
  auto type = cast<RankedTensorType>(getPart(op).getType());
  int64_t numDropped = sizes.size() - type.getRank();
  if (numDropped == 0 || llvm::count_if(sizes, isOneInteger) == numDropped)
    return upstream->matchAndRewrite(op, rewriter);

  bool hasFolded = succeeded(foldDynamicOffsetSizeList(offsets));
  hasFolded |= succeeded(foldDynamicOffsetSizeList(sizes));
  hasFolded |= succeeded(foldDynamicStrideList(strides));
  Value whole = getWhole(op);
  if (!hasFolded ||
      !verifyInBoundsSlice(cast<ShapedType>(whole.getType()).getShape(),
                           offsets, sizes, strides)
           .isValid)
    return failure();

  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> shape;
  for (auto [dim, size] : llvm::enumerate(decomposeMixedValues(sizes).first))
    if (!dropped[dim])
      shape.push_back(size);
  Location loc = op.getLoc();
  if constexpr (std::is_same_v<Slice, tensor::ExtractSliceOp>) {
    Value part = Slice::create(rewriter, loc, type.clone(shape), whole, offsets,
                               sizes, strides);
    rewriter.replaceOp(op,
                       rewriter.createOrFold<tensor::CastOp>(loc, type, part));
  } else {
    Value part = rewriter.createOrFold<tensor::CastOp>(loc, type.clone(shape),
                                                       getPart(op));
    rewriter.replaceOpWithNewOp<Slice>(op, part, whole, offsets, sizes,
                                       strides);
  }
  return success();
}

void exg::correctSliceFolders(RewritePatternSet &patterns) {
  for (std::unique_ptr<RewritePattern> &pattern :
       patterns.getNativePatterns()) {
    if (!pattern->getDebugName().contains("ConstantArgumentFolder") &&
        !pattern->getDebugName().contains("SourceCastInserter"))
      continue;
    StringRef root = pattern->getRootKind()->getStringRef();
    if (root == tensor::ExtractSliceOp::getOperationName())
      pattern = std::make_unique<FoldSliceConstants<tensor::ExtractSliceOp>>(
          std::move(pattern));
    else if (root == tensor::InsertSliceOp::getOperationName())
      pattern = std::make_unique<FoldSliceConstants<tensor::InsertSliceOp>>(
          std::move(pattern));
  }
}
