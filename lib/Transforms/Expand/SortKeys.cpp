//===- SortKeys.cpp - Elements as integers that sort ----------------------===//

#include "Transforms/Expand/SortKeys.h"

#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr unsigned kHalfWord = 32;

unsigned ItemBuilder::countWords(Type element, int64_t count) {
  return element.getIntOrFloatBitWidth() <= kHalfWord && count <= INT32_MAX ? 1
                                                                            : 2;
}

/// The bits of a float rise with its magnitude.
Value ItemBuilder::makeKey(Value element) {
  if (element.getType().isInteger())
    return element;
  if (Type wide = getComputeType(element.getType()); wide != element.getType())
    element = arith::ExtFOp::create(*this, wide, element);
  unsigned width = element.getType().getIntOrFloatBitWidth();
  Type type = getIntegerType(width);
  Value zero = integer(type, 0), greatest = integer(type, llvm::maxIntN(width));
  Value bits = arith::BitcastOp::create(*this, type, element);
  Value magnitude = apply<arith::AndIOp>(bits, greatest);
  Value key = arith::SelectOp::create(*this, isBelow(bits, zero),
                                      sub(zero, magnitude), magnitude);
  Value isNan =
      arith::CmpFOp::create(*this, arith::CmpFPredicate::UNO, element, element);
  return arith::SelectOp::create(*this, isNan, greatest, key);
}

Words ItemBuilder::makeItem(Value element, Value position, unsigned numWords,
                            bool isDescending) {
  Type word = getI64Type();
  Value key = makeKey(element);
  if (isDescending)
    key = apply<arith::XOrIOp>(key, integer(key.getType(), -1));
  if (key.getType() != word)
    key = arith::ExtSIOp::create(*this, word, key);
  position = arith::IndexCastOp::create(*this, word, position);
  if (numWords == 2)
    return {key, position};
  return {apply<arith::OrIOp>(
      apply<arith::ShLIOp>(key, integer(word, kHalfWord)), position)};
}

Value ItemBuilder::getPosition(ValueRange item) {
  Value position = item.back();
  if (item.size() == 1)
    position = apply<arith::AndIOp>(
        position, integer(getI64Type(), llvm::maxUIntN(kHalfWord)));
  return arith::IndexCastOp::create(*this, getIndexType(), position);
}

Value ItemBuilder::precedes(ValueRange a, ValueRange b) {
  Value byFirst = isBelow(a.front(), b.front());
  if (a.size() == 1)
    return byFirst;
  Value isTie = arith::CmpIOp::create(*this, arith::CmpIPredicate::eq,
                                      a.front(), b.front());
  return arith::SelectOp::create(*this, isTie, isBelow(a.back(), b.back()),
                                 byFirst);
}

Words ItemBuilder::chooseFirst(ValueRange a, ValueRange b) {
  return choose(precedes(a, b), a, b);
}

Words ItemBuilder::chooseOrFill(Value condition, ValueRange item) {
  return choose(condition, item,
                Words(item.size(), integer(getI64Type(), kFillerWord)));
}
