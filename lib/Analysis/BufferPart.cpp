//===- BufferPart.cpp - Which part of a buffer a view is ------------------===//

#include "Analysis/BufferPart.h"

#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

using MaybeRegion = std::optional<StridedRegion>;

BufferPart BufferPart::getWhole(BaseMemRefType type) {
  BufferPart part;
  if (type.hasRank() && hasByteSize(type))
    part.bound = StridedRegion::getDense(type.getShape());
  return part;
}

std::optional<BufferPart> BufferPart::derive(
    function_ref<MaybeRegion(const StridedRegion &)> view) const {
  BufferPart part;
  if (bound && isExact())
    part.bound = view(*bound);
  return part.bound ? std::optional(std::move(part)) : std::nullopt;
}

static MaybeRegion applyView(Operation *view, const StridedRegion &source) {
  auto type = cast<BaseMemRefType>(view->getResult(0).getType());
  if (auto slice = dyn_cast<memref::SubViewOp>(view)) {
    MaybeRegion region =
        source.slice(slice.getMixedOffsets(), slice.getStaticSizes(),
                     slice.getStaticStrides());
    return region ? region->reshape(type.getShape()) : std::nullopt;
  }
  if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(view))
    return source.reshape(type.getShape());
  if (auto transpose = dyn_cast<memref::TransposeOp>(view)) {
    AffineMap map = transpose.getPermutation();
    return source.permute(llvm::map_to_vector(
        llvm::seq(map.getNumResults()),
        [&](unsigned dim) -> int64_t { return map.getDimPosition(dim); }));
  }
  return std::nullopt;
}

/// Whether `view` is a slice of open shape that leaves nothing out.
static bool isFullSlice(Operation *view) {
  auto slice = dyn_cast<memref::SubViewOp>(view);
  return slice && isOpen(slice.getType()) && slice.hasZeroOffset() &&
         slice.hasUnitStride() && haveSameShape(slice, slice.getSource());
}

BufferPart BufferPart::apply(Operation *view) const {
  if (isa<memref::CastOp>(view) || isFullSlice(view) ||
      (isOpenWhole() &&
       isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(view)))
    return *this;
  if (std::optional<BufferPart> exact = derive(
          [&](const StridedRegion &source) { return applyView(view, source); }))
    return *exact;
  BufferPart part = *this;
  part.opaqueViews.push_back(view);
  return part;
}

std::optional<BufferPart> BufferPart::reshape(ArrayRef<int64_t> shape) const {
  if (isOpenWhole())
    return *this;
  return derive(
      [&](const StridedRegion &source) { return source.reshape(shape); });
}

std::optional<BufferPart> BufferPart::slice(ArrayRef<OpFoldResult> offsets,
                                            ArrayRef<int64_t> sizes) const {
  return derive([&](const StridedRegion &source) {
    return source.slice(offsets, sizes, SmallVector<int64_t>(sizes.size(), 1));
  });
}

std::optional<BufferPart> BufferPart::locate(const StridedRegion &inner) const {
  return derive([&](const StridedRegion &source) {
    return source.isContiguous() ? MaybeRegion(source.locate(inner))
                                 : std::nullopt;
  });
}

BufferPart BufferPart::widen(Operation *scope) const {
  auto varies = [&](Value value) {
    return scope->isAncestor(value.getParentBlock()->getParentOp());
  };
  BufferPart wide = *this;
  if (bound)
    wide.bound = bound->widen(varies);
  auto moves = [&](Operation *view) {
    return llvm::any_of(view->getOperands().drop_front(), varies);
  };
  bool boundMoves = bound && !wide.bound->isSameView(*bound);
  wide.opaqueViews.truncate(
      boundMoves ? 0 : llvm::find_if(opaqueViews, moves) - opaqueViews.begin());
  return wide;
}

bool BufferPart::isAllOf(BaseMemRefType type) const {
  return isExact() && (!bound || (type.hasStaticShape() &&
                                  bound->isAllOf(type.getNumElements())));
}

static bool isSameViewOp(Operation *a, Operation *b) {
  auto getShape = [](Operation *op) {
    return cast<BaseMemRefType>(op->getResult(0).getType()).getShape();
  };
  return a == b ||
         (isa<memref::SubViewOp, memref::CollapseShapeOp,
              memref::ExpandShapeOp>(a) &&
          a->getName() == b->getName() && getShape(a) == getShape(b) &&
          haveSameShape(a->getOperand(0), b->getOperand(0)) &&
          a->getPropertiesAsAttribute() == b->getPropertiesAsAttribute() &&
          llvm::equal(a->getOperands().drop_front(),
                      b->getOperands().drop_front()));
}

/// Whether `other` is this part, or a view of it.
bool BufferPart::isPrefixOf(const BufferPart &other) const {
  auto hasSameSizes = [&] {
    return llvm::equal(bound->getDims(), other.bound->getDims(),
                       [](auto a, auto b) { return a.size == b.size; });
  };
  // A view op means the same only on a source of the same shape.
  if (bound &&
      !(bound->isSameView(*other.bound) && (isExact() || hasSameSizes())))
    return false;
  return opaqueViews.size() <= other.opaqueViews.size() &&
         std::equal(opaqueViews.begin(), opaqueViews.end(),
                    other.opaqueViews.begin(), isSameViewOp);
}

bool BufferPart::isSameView(const BufferPart &other) const {
  return opaqueViews.size() == other.opaqueViews.size() && isPrefixOf(other);
}

bool BufferPart::isSameOrDisjoint(const BufferPart &other) const {
  return bound && isExact() && other.isExact()
             ? bound->isSameOrDisjoint(*other.bound)
             : isSameView(other);
}

bool BufferPart::contains(const BufferPart &other) const {
  if (!isExact())
    return isPrefixOf(other);
  return !bound || bound->contains(*other.bound);
}

/// Whether `a` and `b` slice sources of one shape, and are apart in a
/// dimension.
static bool areApart(Operation *a, Operation *b) {
  auto first = dyn_cast<memref::SubViewOp>(a),
       second = dyn_cast<memref::SubViewOp>(b);
  if (!first || !second ||
      !haveSameShape(first.getSource(), second.getSource()))
    return false;
  auto precedes = [](memref::SubViewOp low, memref::SubViewOp high,
                     int64_t dim) {
    return low.getStaticStrides()[dim] == 1 &&
           high.getStaticStrides()[dim] > 0 &&
           (findExtent(high.getMixedOffsets()[dim]) -
            findExtent(low.getMixedOffsets()[dim]) -
            findExtent(low.getMixedSizes()[dim]))
               .isNatural();
  };
  return llvm::any_of(
      llvm::seq(first.getSourceType().getRank()), [&](int64_t dim) {
        return precedes(first, second, dim) || precedes(second, first, dim);
      });
}

bool BufferPart::mayOverlap(const BufferPart &other) const {
  if (bound)
    return bound->mayOverlap(*other.bound);
  return isExact() || other.isExact() ||
         !areApart(opaqueViews.front(), other.opaqueViews.front());
}
