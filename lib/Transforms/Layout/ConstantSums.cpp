//===- ConstantSums.cpp - Summing constant bytes at compile time ----------===//

#include "Transforms/Layout/ConstantSums.h"

#include "Analysis/Constants.h"
#include "Analysis/Indexing.h"
#include "Analysis/Quantized.h"
#include "Analysis/Shapes.h"
#include "Analysis/Sums.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// What a sum adds for each byte: that byte with some bits flipped, extended.
struct Term {
  static std::optional<Term> read(linalg::GenericOp op);

  int32_t evaluate(char byte) const {
    return isUnsigned ? static_cast<uint8_t>(byte ^ flipped)
                      : llvm::SignExtend32<8>(byte ^ flipped);
  }

  bool isUnsigned;
  int64_t flipped = 0;
};
} // namespace

std::optional<Term> Term::read(linalg::GenericOp op) {
  auto sum = dyn_cast_if_present<arith::AddIOp>(findAssociativeCombiner(op));
  std::optional<Quantized> added =
      sum ? Quantized::read(sum.getRhs()) : std::nullopt;
  if (!added || added->zeroPoint)
    return std::nullopt;
  Term term{added->isUnsigned};
  Value byte = added->integer;
  if (auto flip = byte.getDefiningOp<arith::XOrIOp>()) {
    std::optional<int64_t> bits = getConstantIntValue(flip.getRhs());
    if (!bits)
      return std::nullopt;
    term.flipped = *bits;
    byte = flip.getLhs();
  }
  if (byte != op.getBody()->getArgument(0) || !byte.getType().isInteger(8))
    return std::nullopt;
  return term;
}

OpOperand *exg::getSummedOperand(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || op->getNumOperands() != 2 || op->getNumResults() != 1 ||
      !isa<TensorType>(op->getOperand(0).getType()) ||
      isOpen(op->getOperand(0).getType()) ||
      !matchPattern(op->getOperand(1), m_Zero()) || !LoopNest::get(op))
    return nullptr;
  AffineMap map = generic.getIndexingMapsArray().front();
  bool readsEachOnce =
      selectsDims(map) &&
      cast<ShapedType>(op->getOperand(0).getType()).getNumElements() ==
          llvm::product_of(generic.getStaticLoopRanges());
  return readsEachOnce && Term::read(generic) ? &op->getOpOperand(0) : nullptr;
}

ElementsAttr exg::foldSums(OpOperand &bytes, ElementsAttr value) {
  auto op = cast<linalg::GenericOp>(bytes.getOwner());
  auto type = cast<ShapedType>(op.getResult(0).getType());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> sumStrides = computeStrides(type.getShape());
  // How far a step along each dimension of the bytes moves among the sums.
  auto strides =
      llvm::map_to_vector(maps[0].getResults(), [&](AffineExpr index) {
        std::optional<unsigned> dim = maps[1].getResultPosition(index);
        return dim ? sumStrides[*dim] : 0;
      });

  ArrayRef<int64_t> shape = value.getShapedType().getShape();
  SmallVector<int64_t> at(shape.size(), 0);
  SmallVector<uint32_t> sums(type.getNumElements(), 0);
  SmallVector<char> scratch;
  Term term = *Term::read(op);
  int64_t place = 0;
  for (char byte : getBytes(value, scratch)) {
    sums[place] += term.evaluate(byte);
    for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
      place += strides[dim];
      if (++at[dim] < shape[dim])
        break;
      place -= std::exchange(at[dim], 0) * strides[dim];
    }
  }
  return DenseElementsAttr::get(type, ArrayRef(sums));
}
