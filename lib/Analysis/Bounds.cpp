//===- Bounds.cpp - Upper bounds on sizes and trip counts -----------------===//

#include "Analysis/Bounds.h"

#include "IR/Sizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;

std::optional<int64_t> exg::findUpperBound(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return constant;
  // Upstream's analysis knows neither these counters, nor how people clamp a
  // size.
  if (auto loop = affine::getForInductionVarOwner(cast<Value>(size));
      loop && loop.hasConstantUpperBound())
    return loop.getConstantUpperBound() - 1;
  Operation *op = cast<Value>(size).getDefiningOp();
  if (isa_and_present<arith::AndIOp, arith::MinSIOp, arith::MinUIOp,
                      arith::RemUIOp>(op)) {
    bool isRemainder = isa<arith::RemUIOp>(op);
    for (Value operand : op->getOperands().drop_front(isRemainder))
      if (std::optional<int64_t> limit = getConstantIntValue(operand);
          limit && *limit >= 0)
        return *limit - isRemainder;
  }
  FailureOr<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::UB, size, /*stopCondition=*/nullptr,
      /*closedUB=*/true);
  return bound;
}

std::optional<int64_t> exg::findMostBytes(Value value) {
  auto type = cast<ShapedType>(value.getType());
  if (auto alloc = value.getDefiningOp<memref::AllocOp>()) {
    SmallVector<int64_t> shape;
    for (OpFoldResult size : alloc.getMixedSizes()) {
      std::optional<int64_t> bound = findUpperBound(size);
      if (!bound)
        return std::nullopt;
      shape.push_back(std::max<int64_t>(*bound, 0));
    }
    type = RankedTensorType::get(shape, type.getElementType());
  }
  return hasByteSize(type) ? std::optional(getByteSize(type)) : std::nullopt;
}
