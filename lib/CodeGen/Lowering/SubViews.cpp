//===- SubViews.cpp - Subviews that upstream can lower --------------------===//

#include "CodeGen/Lowering/SubViews.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;

static bool isAmbiguous(memref::SubViewOp view) {
  return view.getType().getRank() < view.getSourceType().getRank() &&
         llvm::is_contained(view.getType().getShape(), 1);
}

/// Takes the subview at full rank, and then states the layout outright.
static void spellOut(memref::SubViewOp view) {
  IRRewriter rewriter(view);
  Value full = memref::SubViewOp::create(
      rewriter, view.getLoc(), view.getSource(), view.getMixedOffsets(),
      view.getMixedSizes(), view.getMixedStrides());
  auto layout =
      memref::ExtractStridedMetadataOp::create(rewriter, view.getLoc(), full);
  auto staticOr = [&](int64_t number, Value value) -> OpFoldResult {
    if (ShapedType::isDynamic(number))
      return value;
    return rewriter.getIndexAttr(number);
  };

  MemRefType type = view.getType();
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  // Any dimension of one element serves, since its stride is never used.
  llvm::SmallDenseSet<unsigned> dropped =
      computeRankReductionMask(view.getStaticSizes(), type.getShape())
          .value_or(llvm::SmallDenseSet<unsigned>());
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, size] : llvm::enumerate(view.getMixedSizes())) {
    if (dropped.contains(dim))
      continue;
    sizes.push_back(size);
    strides.push_back(
        staticOr(staticStrides[strides.size()], layout.getStrides()[dim]));
  }
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      view, type, full, staticOr(staticOffset, layout.getOffset()), sizes,
      strides);
}

void exg::removeAmbiguousSubViews(Operation *root) {
  root->walk([](memref::SubViewOp view) {
    if (isAmbiguous(view))
      spellOut(view);
  });
}
