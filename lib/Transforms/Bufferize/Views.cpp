//===- Views.cpp - Building views of buffers ------------------------------===//

#include "Transforms/Bufferize/Views.h"

#include "Analysis/Shapes.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;
using namespace mlir::exg;

using memref::CollapseShapeOp;
using memref::ExpandShapeOp;

llvm::BitVector exg::selectTensors(ValueRange values) {
  llvm::BitVector selected;
  for (Value value : values)
    selected.push_back(isTensor(value));
  return selected;
}

BaseMemRefType exg::getDenseBufferType(Type type) {
  auto shaped = cast<ShapedType>(type);
  auto buffer = dyn_cast<BaseMemRefType>(type);
  Attribute space = buffer ? buffer.getMemorySpace() : nullptr;
  if (!shaped.hasRank())
    return UnrankedMemRefType::get(shaped.getElementType(), space);
  return MemRefType::get(shaped.getShape(), shaped.getElementType(),
                         MemRefLayoutAttrInterface(), space);
}

BaseMemRefType exg::getStridedBufferType(BaseMemRefType type) {
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    return type;
  return MemRefType(
      MemRefType::Builder(ranked).setLayout(StridedLayoutAttr::get(
          type.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic))));
}

bool exg::isMemorySpace(Attribute attribute) {
  return isa<DictionaryAttr, IntegerAttr, StringAttr>(attribute) ||
         !isa<BuiltinDialect>(attribute.getDialect());
}

BaseMemRefType exg::moveToSpace(BaseMemRefType type, Attribute space) {
  if (auto ranked = dyn_cast<MemRefType>(type))
    return MemRefType(MemRefType::Builder(ranked).setMemorySpace(space));
  return UnrankedMemRefType::get(type.getElementType(), space);
}

bool exg::isDense(Type type) { return type == getDenseBufferType(type); }

bool exg::isAlwaysCastable(BaseMemRefType from, BaseMemRefType to) {
  if (from == to)
    return true;
  if (!from.hasRank() || !to.hasRank() || isDense(to) ||
      !memref::CastOp::areCastCompatible(from, to))
    return false;
  auto admits = [](int64_t wanted, int64_t given) {
    return ShapedType::isDynamic(wanted) || wanted == given;
  };
  auto [strides, offset] = cast<MemRefType>(from).getStridesAndOffset();
  auto [wantedStrides, wantedOffset] =
      cast<MemRefType>(to).getStridesAndOffset();
  return admits(wantedOffset, offset) &&
         llvm::all_of_zip(wantedStrides, strides, admits);
}

MemRefType exg::getOffsetBufferType(Type type) {
  auto buffer = cast<MemRefType>(type);
  return MemRefType::Builder(buffer).setLayout(StridedLayoutAttr::get(
      type.getContext(), ShapedType::kDynamic,
      isContiguous(type) ? computeSuffixProduct(buffer.getShape())
                         : buffer.getStridesAndOffset().first));
}

bool exg::isContiguous(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !buffer.hasStaticShape() || !buffer.isStrided())
    return false;
  SmallVector<int64_t> strides = buffer.getStridesAndOffset().first;
  SmallVector<int64_t> dense = computeSuffixProduct(buffer.getShape());
  return llvm::all_of(llvm::seq(buffer.getRank()), [&](int64_t dim) {
    return buffer.getDimSize(dim) == 1 || strides[dim] == dense[dim];
  });
}

bool exg::acceptsAnyLayout(Operation *view) {
  return isa<memref::SubViewOp, CollapseShapeOp, ExpandShapeOp>(view);
}

static MemRefType inferCollapsed(MemRefType source,
                                 ArrayRef<ReassociationIndices> groups) {
  return CollapseShapeOp::isGuaranteedCollapsible(source, groups)
             ? CollapseShapeOp::computeCollapsedType(source, groups)
             : nullptr;
}

static MemRefType inferExpanded(MemRefType source, ArrayRef<int64_t> shape,
                                ArrayRef<ReassociationIndices> groups) {
  return ExpandShapeOp::computeExpandedType(source, shape, groups)
      .value_or(nullptr);
}

BaseMemRefType exg::inferViewType(Operation *view, BaseMemRefType source) {
  auto type = cast<BaseMemRefType>(view->getResult(0).getType());
  if (source == view->getOperand(0).getType())
    return type;
  auto ranked = dyn_cast<MemRefType>(source);
  if (!ranked || !ranked.isStrided())
    return nullptr;
  if (auto slice = dyn_cast<memref::SubViewOp>(view))
    return memref::SubViewOp::inferRankReducedResultType(
        type.getShape(), ranked, slice.getStaticOffsets(),
        slice.getStaticSizes(), slice.getStaticStrides());
  if (auto collapse = dyn_cast<CollapseShapeOp>(view))
    return inferCollapsed(ranked, collapse.getReassociationIndices());
  if (auto expand = dyn_cast<ExpandShapeOp>(view))
    return inferExpanded(ranked, type.getShape(),
                         expand.getReassociationIndices());
  if (isa<memref::CastOp>(view) && isAlwaysCastable(source, type))
    return type;
  if (isa<memref::CastOp>(view) && type.hasRank() && !isDense(ranked))
    return MemRefType(MemRefType::Builder(ranked).setShape(type.getShape()));
  return nullptr;
}

Value exg::cloneView(OpBuilder &builder, Operation *view, Value source) {
  Operation *clone = builder.clone(*view);
  clone->setOperand(0, source);
  clone->getResult(0).setType(
      inferViewType(view, cast<BaseMemRefType>(source.getType())));
  return clone->getResult(0);
}

namespace {
/// A reshape as a collapse, which merges as little as it can, and an expand.
struct Regrouping {
  Regrouping(ArrayRef<int64_t> from, ArrayRef<int64_t> to);

  SmallVector<ReassociationIndices> collapsed, expanded;
};
} // namespace

Regrouping::Regrouping(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  if (from.empty() || to.empty())
    return;
  bool isEmpty = llvm::is_contained(from, 0);
  int64_t i = 0, j = 0, numFrom = from.size(), numTo = to.size();
  while (i < numFrom && j < numTo && (!isEmpty || i == 0)) {
    int64_t left = from[i], right = to[j];
    collapsed.push_back({i++});
    expanded.push_back({j++});
    while (!isEmpty && left != right) {
      if (left < right) {
        left *= from[i];
        collapsed.back().push_back(i++);
      } else {
        right *= to[j];
        expanded.back().push_back(j++);
      }
    }
  }
  llvm::append_range(collapsed.back(), llvm::seq(i, numFrom));
  llvm::append_range(expanded.back(), llvm::seq(j, numTo));
}

MemRefType exg::inferReshapedType(MemRefType source, ArrayRef<int64_t> shape) {
  if (!source.hasStaticShape() || ShapedType::isDynamicShape(shape))
    return source.getLayout().isIdentity()
               ? MemRefType(MemRefType::Builder(source).setShape(shape))
               : nullptr;
  if (source.getShape() == shape)
    return source;
  if (!source.isStrided())
    return nullptr;
  Regrouping groups(source.getShape(), shape);
  if (groups.collapsed.size() != source.getShape().size())
    source = inferCollapsed(source, groups.collapsed);
  if (source && groups.expanded.size() != shape.size())
    source = inferExpanded(source, shape, groups.expanded);
  return source;
}

Value exg::buildReshape(OpBuilder &builder, Value source, Value from, Value to,
                        bool keepsShape) {
  auto type = cast<MemRefType>(source.getType());
  ArrayRef<int64_t> shape = cast<MemRefType>(to.getType()).getShape();
  if (type.getShape() == shape && (keepsShape || haveSameShape(from, to)))
    return source;
  if (isOpen(type) || isOpen(to.getType()))
    return buildDenseView(builder, source, inferReshapedType(type, shape),
                          findShape(to));
  Regrouping groups(type.getShape(), shape);
  if (groups.collapsed.size() != type.getShape().size())
    source = CollapseShapeOp::create(builder, source.getLoc(), source,
                                     groups.collapsed);
  if (groups.expanded.size() != shape.size())
    source = ExpandShapeOp::create(builder, source.getLoc(), shape, source,
                                   groups.expanded);
  return source;
}

Value exg::buildCast(OpBuilder &builder, Value source, Type type) {
  Location loc = source.getLoc();
  if (source.getType() == type)
    return source;
  if (memref::CastOp::areCastCompatible(source.getType(), type))
    return memref::CastOp::create(builder, loc, type, source);
  // Only the strides of dimensions with one element differ.
  auto buffer = cast<MemRefType>(type);
  MLIRContext *context = builder.getContext();
  Value offset = memref::ExtractStridedMetadataOp::create(builder, loc, source)
                     .getOffset();
  return memref::ReinterpretCastOp::create(
      builder, loc, buffer, source, OpFoldResult(offset),
      getAsIndexOpFoldResult(context, buffer.getShape()),
      getAsIndexOpFoldResult(context, buffer.getStridesAndOffset().first));
}
