//===- Inference.h - Checks that compute ops share --------------*- C++ -*-===//
//
// A dynamic dimension agrees with any other; it is checked once it is known.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_INFERENCE_H
#define EXG_IR_INFERENCE_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::exg {

using Shape = SmallVector<int64_t>;

inline RankedTensorType tensorTypeOf(Value value) {
  return cast<RankedTensorType>(value.getType());
}

inline ArrayRef<int64_t> shapeOf(Value value) {
  return tensorTypeOf(value).getShape();
}

inline bool dimsAgree(int64_t a, int64_t b) {
  return a == b || ShapedType::isDynamic(a) || ShapedType::isDynamic(b);
}

/// Adds two extents, of which either may be dynamic. A sum that overflows is
/// too large for any buffer, and is refused as such.
int64_t addExtents(int64_t a, int64_t b);

/// Returns `shape` as in "[2, ?, 3]".
std::string describeShape(ArrayRef<int64_t> shape);

/// Returns the shape that `a` and `b` broadcast to, as in NumPy.
FailureOr<Shape> broadcastShapes(std::optional<Location> loc,
                                 ArrayRef<int64_t> a, ArrayRef<int64_t> b);

/// Checks that `value`, which `role` names, broadcasts to `shape`.
LogicalResult checkBroadcastsTo(std::optional<Location> loc, StringRef role,
                                Value value, ArrayRef<int64_t> shape);

LogicalResult checkAxis(std::optional<Location> loc, int64_t axis,
                        Value tensor);

/// Checks that all of `tensors` have one element type.
LogicalResult checkSameElements(std::optional<Location> loc,
                                ValueRange tensors);

/// Checks that there is a tensor, and that all have one shape.
LogicalResult checkSameShapes(std::optional<Location> loc, StringRef role,
                              ValueRange tensors);

/// Checks that `region` takes an element of each of `taken`, in turn, and ends
/// in an `exg.yield` of `yielded`.
LogicalResult checkScalarRegion(Region &region, ArrayRef<ValueRange> taken,
                                TypeRange yielded);

SmallVector<Type> getElementTypes(ValueRange tensors);

/// Checks that `list`, which `role` names, has `count` entries from `least` up.
/// They are also bounded, so that sums and products of two cannot overflow.
LogicalResult checkList(std::optional<Location> loc, StringRef role,
                        ArrayRef<int64_t> list, size_t count, int64_t least);

/// Returns `list` or, if that was left out, `count` times `fallback`.
inline Shape fillList(ArrayRef<int64_t> list, size_t count, int64_t fallback) {
  return list.empty() ? Shape(count, fallback) : Shape(list);
}

/// Returns `value` if it has the type of `op`'s result, which makes it a fold.
inline OpFoldResult foldTo(Operation *op, Value value) {
  return value.getType() == op->getResult(0).getType() ? value : OpFoldResult();
}

} // namespace mlir::exg

#endif // EXG_IR_INFERENCE_H
