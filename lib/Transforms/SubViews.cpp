//===- SubViews.cpp - Views that upstream can lower -----------------------===//

#include "Transforms/SubViews.h"

#include "Analysis/Shapes.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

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

/// Upstream guesses the strides of an open reshape from its sizes, and takes at
/// most one `?` in a group.
template <typename Reshape>
static void spellOutReshape(Reshape view) {
  IRRewriter rewriter(view);
  Location loc = view.getLoc();
  auto source =
      memref::ExtractStridedMetadataOp::create(rewriter, loc, view.getSrc());
  auto get = [](OpFoldResult number) {
    return isa<Value>(number) ? Extent::of({cast<Value>(number)})
                              : findExtent(number);
  };
  auto sourceSizes = llvm::map_to_vector(source.getConstifiedMixedSizes(), get),
       sourceStrides =
           llvm::map_to_vector(source.getConstifiedMixedStrides(), get);

  MemRefType type = view.getResultType();
  Extents sizes(type.getRank(), 1), strides = sizes;
  for (auto [whole, group] : llvm::enumerate(view.getReassociationIndices())) {
    if constexpr (std::is_same_v<Reshape, memref::ExpandShapeOp>) {
      Extent stride = sourceStrides[whole];
      for (int64_t part : llvm::reverse(group)) {
        sizes[part] = get(view.getMixedOutputShape()[part]);
        strides[part] = std::exchange(stride, stride * sizes[part]);
      }
    } else {
      for (int64_t part : group) {
        sizes[whole] = sizes[whole] * sourceSizes[part];
        if (sourceSizes[part] != 1)
          strides[whole] = sourceStrides[part];
      }
    }
  }
  auto build = [&](ArrayRef<int64_t> stated, ArrayRef<Extent> extents) {
    SmallVector<OpFoldResult> numbers;
    for (auto [number, extent] : llvm::zip_equal(stated, extents))
      numbers.push_back(ShapedType::isStatic(number)
                            ? OpFoldResult(rewriter.getIndexAttr(number))
                            : buildExtent(rewriter, loc, extent));
    return numbers;
  };
  auto [staticStrides, offset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> shape = build(type.getShape(), sizes);
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      view, type, view.getSrc(),
      build(offset, Extent::of({source.getOffset()})).front(), shape,
      build(staticStrides, strides));
}

void exg::spellOutViews(Operation *root) {
  root->walk([](Operation *op) {
    if (auto view = dyn_cast<memref::SubViewOp>(op); view && isAmbiguous(view))
      spellOut(view);
    else if (auto split = dyn_cast<memref::ExpandShapeOp>(op);
             split && hasOpenLayout(split.getSrcType()))
      spellOutReshape(split);
    else if (auto merge = dyn_cast<memref::CollapseShapeOp>(op);
             merge && hasOpenLayout(merge.getSrcType()))
      spellOutReshape(merge);
  });
}

static bool splitsIntoSeveralUnknowns(memref::ExpandShapeOp split) {
  return llvm::any_of(split.getReassociationIndices(), [&](auto &group) {
    return llvm::count_if(group, [&](int64_t dim) {
             return split.getResultType().isDynamicDim(dim);
           }) > 1;
  });
}

void exg::spellOutUnlowerableViews(Operation *root) {
  root->walk([](Operation *op) {
    if (auto view = dyn_cast<memref::SubViewOp>(op);
        view && isAmbiguous(view) && !view.hasUnitStride())
      spellOut(view);
    else if (auto split = dyn_cast<memref::ExpandShapeOp>(op);
             split && splitsIntoSeveralUnknowns(split))
      spellOutReshape(split);
  });
}
