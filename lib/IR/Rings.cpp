//===- Rings.cpp - Where a variable lies in its ring ----------------------===//

#include "IR/Rings.h"

#include "IR/Sizes.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<RingLayout> RingLayout::find(Operation *variable) {
  auto pair = variable->getAttrOfType<ArrayAttr>(kRingAttrName);
  if (!pair || pair.size() != 2)
    return std::nullopt;
  auto slot = dyn_cast<StringAttr>(pair[0]);
  auto numbers = dyn_cast<DenseI64ArrayAttr>(pair[1]);
  if (!slot || !numbers || numbers.size() != 4)
    return std::nullopt;
  return RingLayout{slot, numbers[0], numbers[1], numbers[2], numbers[3]};
}

void RingLayout::attachTo(Operation *variable) const {
  Builder builder(variable);
  variable->setDiscardableAttr(
      kRingAttrName,
      builder.getArrayAttr({slot, builder.getDenseI64ArrayAttr(
                                      {axis, rows, period, distance})}));
}

void RingLayout::forEachRun(
    ShapedType store, int64_t slotRow,
    function_ref<void(int64_t, int64_t, int64_t)> visit) const {
  ArrayRef<int64_t> shape = store.getShape();
  int64_t rowBytes = llvm::product_of(shape.drop_front(axis + 1),
                                      getElementBytes(store.getElementType()));
  int64_t first = llvm::mod(slotRow + distance, period),
          unwrapped = std::min(rows, period - first);
  for (int64_t outer : llvm::seq(llvm::product_of(shape.take_front(axis)))) {
    for (int64_t copy = 0; copy < shape[axis]; copy += period) {
      int64_t inStore = outer * shape[axis] + copy, inValue = outer * rows;
      visit((inStore + first) * rowBytes, inValue * rowBytes,
            unwrapped * rowBytes);
      visit(inStore * rowBytes, (inValue + unwrapped) * rowBytes,
            (rows - unwrapped) * rowBytes);
    }
  }
}
