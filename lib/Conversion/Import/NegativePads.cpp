//===- NegativePads.cpp - Importing pads that also crop -------------------===//
//
// Exporters shift a tensor with amounts such as (1, -1). Upstream's folders
// drop such a pad, since it keeps the type, so it is split before any folding.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

static LogicalResult splitOffSlice(tensor::PadOp op,
                                   PatternRewriter &rewriter) {
  auto low = getConstantIntValues(op.getMixedLowPad());
  auto high = getConstantIntValues(op.getMixedHighPad());
  if (!low || !high || !op.getSourceType().hasStaticShape() ||
      llvm::none_of(llvm::concat<int64_t>(*low, *high),
                    [](int64_t amount) { return amount < 0; }))
    return failure();

  SmallVector<OpFoldResult> offsets, sizes;
  for (auto [before, after, extent] :
       llvm::zip_equal(*low, *high, op.getSourceType().getShape())) {
    int64_t total = std::max<int64_t>(before + extent + after, 0);
    int64_t begin = std::clamp<int64_t>(-before, 0, extent);
    int64_t kept = std::clamp(total - before, begin, extent) - begin;
    offsets.push_back(rewriter.getIndexAttr(kept ? begin : 0));
    sizes.push_back(rewriter.getIndexAttr(kept));
    before = std::clamp<int64_t>(before, 0, total);
    after = total - before - kept;
  }
  SmallVector<OpFoldResult> strides(sizes.size(), rewriter.getIndexAttr(1));
  Value slice = tensor::ExtractSliceOp::create(
      rewriter, op.getLoc(), op.getSource(), offsets, sizes, strides);
  rewriter.modifyOpInPlace(op, [&] {
    op.getSourceMutable().set(slice);
    op.getLowMutable().clear();
    op.getHighMutable().clear();
    op.setStaticLow(*low);
    op.setStaticHigh(*high);
  });
  return success();
}

void exg::populateNegativePadImport(RewritePatternSet &patterns) {
  patterns.add(splitOffSlice);
}
