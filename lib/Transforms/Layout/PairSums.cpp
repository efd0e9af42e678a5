//===- PairSums.cpp - Weights that cannot saturate 16 bits ----------------===//
//
// Without VNNI, x86's quick instruction adds the products of two unsigned and
// two signed bytes in 16 bits, and saturates. That cannot happen if each two
// neighbouring weights of one sign have a sum of at most 128 in magnitude,
// since 255 * 128 fits. Weights of seven bits always do.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/PairSums.h"

#include "Analysis/Constants.h"
#include "IR/Marks.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether the pairs fit along a dimension with that `extent` and `stride`.
static bool pairsFit(ArrayRef<char> bytes, int64_t extent, int64_t stride) {
  constexpr int kMostSum = 128;
  for (; !bytes.empty(); bytes = bytes.drop_front(extent * stride))
    for (int64_t first = 0; first + 1 < extent; first += 2)
      for (int64_t at : llvm::seq(first * stride, (first + 1) * stride))
        if (std::abs(llvm::SignExtend32<8>(bytes[at]) +
                     llvm::SignExtend32<8>(bytes[at + stride])) > kMostSum)
          return false;
  return true;
}

void exg::markIfPairsFit(const DotProduct &dot) {
  OpOperand *weights = dot.weights.input;
  auto op = cast<linalg::GenericOp>(weights->getOwner());
  std::optional<unsigned> dim =
      op.getMatchingIndexingMap(weights).getResultPosition(
          getAffineDimExpr(dot.loop, op.getContext()));
  ElementsAttr value;
  if (TargetDescription::of(op).dots != DotInstructions::X86Pairs || !dim ||
      dot.weights.isUnsigned || !dot.data.isUnsigned ||
      !isa<BlockArgument>(dot.weights.integer) ||
      !matchPattern(weights->get(), m_Constant(&value)) || !hasBytes(value))
    return;
  ArrayRef<int64_t> shape = value.getShapedType().getShape();
  SmallVector<char> scratch;
  if (pairsFit(getBytes(value, scratch), shape[*dim],
               computeStrides(shape)[*dim]))
    op->setAttr(kPairsFitAttrName, UnitAttr::get(op.getContext()));
}
