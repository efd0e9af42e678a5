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
  /// For a pack: the dimension that counts the panels, and how many columns the
  /// source has. The last panel may be partly padding.
  std::optional<size_t> panelDim;
  int64_t columns = 0;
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
    bool foldable = pack.getInnerDimsPos().size() == 1 &&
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

static Rearrangement describe(OpOperand &source) {
  Operation *op = source.getOwner();
  ShapedType from = typeOf(source.get()), to = typeOf(op->getResult(0));
  SmallVector<int64_t> strides = computeStrides(from.getShape());
  Rearrangement result;

  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    int64_t packed = pack.getInnerDimsPos().front();
    ArrayRef<int64_t> order = pack.getOuterDimsPerm();
    for (int64_t position : llvm::seq(from.getRank())) {
      int64_t dim = order.empty() ? position : order[position];
      result.strides.push_back(strides[dim]);
      if (dim != packed)
        continue;
      result.strides.back() *= to.getShape().back();
      result.panelDim = position;
    }
    result.strides.push_back(strides[packed]);
    result.columns = from.getDimSize(packed);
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

static void rearrange(const Rearrangement &how, ShapedType type,
                      const char *source, MutableArrayRef<char> result) {
  int64_t elementBytes = getElementBytes(type.getElementType());
  if (type.getRank() == 0) {
    std::memcpy(result.data(), source, elementBytes);
    return;
  }
  int64_t width = type.getShape().back();
  SmallVector<int64_t> at(type.getRank(), 0);
  for (char *row = result.begin(); row != result.end();
       row += width * elementBytes) {
    int64_t first = linearize(at, how.strides);
    int64_t count =
        how.panelDim ? std::min(width, how.columns - at[*how.panelDim] * width)
                     : width;
    int64_t run = how.strides.back() == 1 ? count : 1;
    for (int64_t i = 0; i < count; i += run)
      std::memcpy(row + i * elementBytes,
                  source + (first + i * how.strides.back()) * elementBytes,
                  run * elementBytes);
    for (int64_t dim = type.getRank() - 2;
         dim >= 0 && ++at[dim] == type.getDimSize(dim); --dim)
      at[dim] = 0;
  }
}

static ElementsAttr fold(OpOperand &source, ElementsAttr value) {
  Operation *op = source.getOwner();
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
    OpOperand *source = getMovedOperand(op);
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
