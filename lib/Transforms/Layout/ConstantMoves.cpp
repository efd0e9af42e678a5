//===- ConstantMoves.cpp - Rearranging constants at compile time ----------===//
//
// A reshape, transpose or pack is described by a stride in the source for each
// dimension of the result, and one loop copies the bytes accordingly. The
// result is a resource, which unlike a dense attribute can be freed again.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/ConstantMoves.h"

#include "Analysis/Constants.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Transforms/Layout/ConstantSums.h"
#include "Transforms/Resources.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Where each element of a result lies in the source.
struct Rearrangement {
  /// For each dimension of the result, the stride in the source.
  SmallVector<int64_t> strides;
  /// For each tile of a pack, the dimension that counts the tiles and the
  /// extent that they cover. The last of them may be partly padding.
  SmallVector<std::pair<size_t, int64_t>, 2> tiled;
};
} // namespace

static ShapedType typeOf(Value value) {
  return cast<ShapedType>(value.getType());
}

OpOperand *exg::getMovedOperand(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), isOpen))
    return nullptr;
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return op->getNumOperands() == 1 ? &op->getOpOperand(0) : nullptr;
  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    Value padding = pack.getPaddingValue();
    bool foldable = !pack.getInnerDimsPos().empty() &&
                    pack.getDestType().hasStaticShape() &&
                    (!padding || matchPattern(padding, m_Zero()) ||
                     matchPattern(padding, m_PosZeroFloat()));
    return foldable ? &pack.getSourceMutable() : nullptr;
  }
  OpOperand *input = getForwardedInput(op);
  if (!input || op->getNumOperands() != 2 ||
      !isa<ShapedType>(input->get().getType()) ||
      !llvm::hasSingleElement(op->getRegion(0).front()))
    return nullptr;
  auto generic = cast<linalg::GenericOp>(op);
  bool isTranspose = selectsDims(generic.getMatchingIndexingMap(input)) &&
                     typeOf(input->get()).getNumElements() ==
                         typeOf(op->getResult(0)).getNumElements();
  return isTranspose ? input : nullptr;
}

OpOperand *exg::getFoldableOperand(Operation *op) {
  OpOperand *moved = getMovedOperand(op);
  return moved ? moved : getSummedOperand(op);
}

static Rearrangement describe(OpOperand &source) {
  Operation *op = source.getOwner();
  ShapedType from = typeOf(source.get()), to = typeOf(op->getResult(0));
  SmallVector<int64_t> strides = computeStrides(from.getShape());
  Rearrangement result;

  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    auto order = llvm::to_vector(llvm::seq(from.getRank()));
    if (!pack.getOuterDimsPerm().empty())
      order = llvm::to_vector(pack.getOuterDimsPerm());
    result.strides = applyPermutation(strides, order);
    for (auto [dim, size] :
         llvm::zip_equal(pack.getInnerDimsPos(),
                         to.getShape().drop_front(from.getRank()))) {
      size_t position = llvm::find(order, dim) - order.begin();
      result.strides[position] *= size;
      result.strides.push_back(strides[dim]);
      result.tiled.emplace_back(position, from.getDimSize(dim));
    }
  } else if (isa<linalg::GenericOp>(op)) {
    result.strides.assign(to.getRank(), 0);
    AffineMap access = getAccess(source, getIdentityAccess(to));
    for (auto [index, stride] : llvm::zip_equal(access.getResults(), strides))
      if (auto dim = dyn_cast<AffineDimExpr>(index))
        result.strides[dim.getPosition()] = stride;
  } else {
    result.strides = computeStrides(to.getShape());
  }
  return result;
}

/// Returns how many elements of the row that starts at `at` are no padding.
static int64_t countInside(const Rearrangement &how, ArrayRef<int64_t> shape,
                           ArrayRef<int64_t> at) {
  int64_t count = shape.back();
  for (auto [tile, size, first] :
       llvm::zip_equal(how.tiled, shape.take_back(how.tiled.size()),
                       at.take_back(how.tiled.size()))) {
    count = std::min(size, tile.second - at[tile.first] * size) - first;
    if (count <= 0)
      return 0;
  }
  return count;
}

static void rearrange(const Rearrangement &how, ShapedType type,
                      const char *source, MutableArrayRef<char> result) {
  int64_t elementBytes = getElementBytes(type.getElementType());
  ArrayRef<int64_t> shape = type.getShape();
  if (shape.empty()) {
    std::memcpy(result.data(), source, elementBytes);
    return;
  }
  SmallVector<int64_t> at(shape.size(), 0);
  int64_t first = 0;
  for (char *row = result.begin(); row != result.end();
       row += shape.back() * elementBytes) {
    int64_t count = countInside(how, shape, at);
    int64_t run = how.strides.back() == 1 ? count : 1;
    for (int64_t i = 0; i < count; i += run)
      std::memcpy(row + i * elementBytes,
                  source + (first + i * how.strides.back()) * elementBytes,
                  run * elementBytes);
    for (size_t dim : llvm::reverse(llvm::seq(shape.size() - 1))) {
      first += how.strides[dim];
      if (++at[dim] < shape[dim])
        break;
      first -= std::exchange(at[dim], 0) * how.strides[dim];
    }
  }
}

ElementsAttr exg::sliceConstant(ElementsAttr value, ArrayRef<int64_t> offsets,
                                ArrayRef<int64_t> sizes) {
  ShapedType whole = value.getShapedType(), type = whole.clone(sizes);
  Rearrangement how{computeStrides(whole.getShape()), {}};
  SmallVector<char> scratch;
  const char *first =
      getBytes(value, scratch).data() +
      linearize(offsets, how.strides) * getElementBytes(type.getElementType());
  return createResource(type, "sliced", [&](MutableArrayRef<char> result) {
    rearrange(how, type, first, result);
  });
}

static ElementsAttr fold(OpOperand &source, ElementsAttr value) {
  Operation *op = source.getOwner();
  if (!getMovedOperand(op))
    return foldSums(source, value);
  ShapedType type = typeOf(op->getResult(0));
  if (auto splat = dyn_cast<SplatElementsAttr>(value);
      splat && !isa<linalg::PackOp>(op))
    return splat.resizeSplat(type);
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  if (resource && isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());

  SmallVector<char> scratch;
  ArrayRef<char> bytes = getBytes(value, scratch);
  return createResource(type, "packed", [&](MutableArrayRef<char> result) {
    rearrange(describe(source), type, bytes.data(), result);
  });
}

namespace {
struct FoldConstantMove : RewritePattern {
  explicit FoldConstantMove(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    OpOperand *source = getFoldableOperand(op);
    ElementsAttr value;
    if (!source || !matchPattern(source->get(), m_Constant(&value)) ||
        !hasBytes(value))
      return failure();
    Operation *constant = source->get().getDefiningOp();
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, fold(*source, value));
    if (constant->use_empty()) {
      auto module = constant->getParentOfType<ModuleOp>();
      rewriter.eraseOp(constant);
      ResourceCollector::noteDropped(module, getByteSize(value.getType()));
    }
    return success();
  }
};
} // namespace

void exg::populateConstantMoveFolding(RewritePatternSet &patterns) {
  patterns.add<FoldConstantMove>(patterns.getContext());
}
