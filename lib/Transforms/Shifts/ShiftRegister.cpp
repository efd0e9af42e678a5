//===- ShiftRegister.cpp - State that drops rows and gets new ones --------===//

#include "Transforms/Shifts/ShiftRegister.h"

#include "Analysis/Indexing.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<int64_t> exg::findFirstRow(Operation *op, unsigned axis) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice || op->getNumOperands() != 1 ||
      slice.getStaticStrides()[axis] < 1 || slice.getStaticSizes()[axis] < 1)
    return std::nullopt;
  return slice.getStaticOffsets()[axis];
}

/// Whether `slice` is so many whole `rows` of a tensor of `shape`, from `first`
/// on.
static bool takesRows(OffsetSizeAndStrideOpInterface slice,
                      ArrayRef<int64_t> shape, unsigned axis, int64_t first,
                      int64_t rows) {
  Shape offsets(shape.size(), 0), sizes(shape);
  offsets[axis] = first;
  sizes[axis] = rows;
  return slice && slice.hasUnitStride() &&
         slice.getStaticOffsets() == ArrayRef(offsets) &&
         slice.getStaticSizes() == ArrayRef(sizes);
}

/// Whether `part` is those rows of `whole`, with all its dimensions.
static bool isSliceOf(Value part, Value whole, unsigned axis, int64_t first,
                      int64_t rows) {
  auto slice = part.getDefiningOp<tensor::ExtractSliceOp>();
  return slice && slice.getSource() == whole &&
         shapeOf(part).size() == shapeOf(whole).size() &&
         takesRows(slice, shapeOf(whole), axis, first, rows);
}

int64_t ShiftRegister::getStart(Value tensor) const {
  if (tensor == old)
    return addsAtEnd ? 0 : addedRows;
  return tensor == next && addsAtEnd ? addedRows : 0;
}

/// Fills in `found` if `kept` and `added` make up its concatenation.
static bool matchParts(ShiftRegister &found, tensor::InsertSliceOp kept,
                       tensor::InsertSliceOp added) {
  constexpr int64_t kLeastRowsForEachAdded = 4;
  ArrayRef<int64_t> shape = shapeOf(found.joined);
  unsigned axis = found.axis;
  int64_t count = added.getStaticSizes()[axis];
  if (count < 1 || count > found.rows / kLeastRowsForEachAdded)
    return false;
  int64_t rest = shape[axis] - count;
  found.added = added.getSource();
  found.addedRows = count;
  found.addsAtEnd = added.getStaticOffsets()[axis] != 0;
  if (!takesRows(added, shape, axis, found.addsAtEnd ? rest : 0, count) ||
      !takesRows(kept, shape, axis, found.addsAtEnd ? 0 : count, rest))
    return false;
  int64_t dropped = found.addsAtEnd ? count : 0;
  if (found.joined == found.next)
    return isSliceOf(kept.getSource(), found.old, axis, dropped, rest);
  return kept.getSource() == found.old &&
         isSliceOf(found.next, found.joined, axis, dropped, found.rows);
}

std::optional<ShiftRegister> ShiftRegister::find(Value old, Value next) {
  auto type = dyn_cast<RankedTensorType>(old.getType());
  if (!type || !hasByteSize(type) || type.getNumElements() == 0 ||
      type.getEncoding())
    return std::nullopt;
  auto cut = next.getDefiningOp<tensor::ExtractSliceOp>();
  Value joined = cut ? cut.getSource() : next;
  auto second = joined.getDefiningOp<tensor::InsertSliceOp>();
  auto first = second ? second.getDest().getDefiningOp<tensor::InsertSliceOp>()
                      : nullptr;
  if (!first || !first->hasOneUse() ||
      second->getBlock() != old.getParentBlock() ||
      second.getType().getRank() != type.getRank() ||
      !second.getType().hasStaticShape())
    return std::nullopt;
  for (auto [axis, rows] : llvm::enumerate(type.getShape())) {
    ShiftRegister found{
        old,  next, joined, nullptr,        static_cast<unsigned>(axis),
        rows, 0,    false,  {first, second}};
    if (!matchParts(found, first, second) && !matchParts(found, second, first))
      continue;
    if (cut)
      found.ops.push_back(cut);
    return found;
  }
  return std::nullopt;
}
