//===- Inference.cpp - Checks that compute ops share ----------------------===//

#include "IR/Inference.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

int64_t exg::addExtents(int64_t a, int64_t b) {
  if (ShapedType::isDynamic(a) || ShapedType::isDynamic(b))
    return ShapedType::kDynamic;
  return std::min<uint64_t>(static_cast<uint64_t>(a) + b, INT64_MAX);
}

std::string exg::describeShape(ArrayRef<int64_t> shape) {
  auto describe = [](int64_t extent) {
    return ShapedType::isDynamic(extent) ? "?" : std::to_string(extent);
  };
  return "[" + llvm::join(llvm::map_range(shape, describe), ", ") + "]";
}

FailureOr<Shape> exg::broadcastShapes(std::optional<Location> loc,
                                      ArrayRef<int64_t> a,
                                      ArrayRef<int64_t> b) {
  Shape shape;
  if (!OpTrait::util::getBroadcastedShape(a, b, shape))
    return emitOptionalError(loc, "the shapes ", describeShape(a), " and ",
                             describeShape(b), " do not broadcast");
  // Upstream leaves a `?` open beside a zero, unlike beside any other size.
  for (ArrayRef<int64_t> given : {a, b})
    for (auto [joint, size] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(given)))
      if (size == 0)
        joint = 0;
  return shape;
}

LogicalResult exg::checkBroadcastsTo(std::optional<Location> loc,
                                     StringRef role, Value value,
                                     ArrayRef<int64_t> shape) {
  FailureOr<Shape> joint = broadcastShapes(std::nullopt, shapeOf(value), shape);
  if (succeeded(joint) && succeeded(verifyCompatibleShape(*joint, shape)))
    return success();
  return emitOptionalError(loc, "the ", role, " of shape ",
                           describeShape(shapeOf(value)),
                           " does not broadcast to ", describeShape(shape));
}

LogicalResult exg::checkAxis(std::optional<Location> loc, int64_t axis,
                             Value tensor) {
  if (axis >= 0 && axis < tensorTypeOf(tensor).getRank())
    return success();
  return emitOptionalError(loc, "axis ", axis, " is not a dimension of ",
                           tensor.getType());
}

LogicalResult exg::checkSameElements(std::optional<Location> loc,
                                     ValueRange tensors) {
  for (Value tensor : tensors)
    if (getElementTypeOrSelf(tensor) != getElementTypeOrSelf(tensors.front()))
      return emitOptionalError(loc, "the element types ",
                               getElementTypeOrSelf(tensors.front()), " and ",
                               getElementTypeOrSelf(tensor),
                               " differ; convert one with 'exg.cast'");
  return success();
}

LogicalResult exg::checkSameShapes(std::optional<Location> loc, StringRef role,
                                   ValueRange tensors) {
  if (tensors.empty())
    return emitOptionalError(loc, "there are no ", role);
  for (Value tensor : tensors)
    if (failed(verifyCompatibleShape(shapeOf(tensor), shapeOf(tensors[0]))))
      return emitOptionalError(loc, "the ", role, " differ in shape: ",
                               describeShape(shapeOf(tensors[0])), " and ",
                               describeShape(shapeOf(tensor)));
  return success();
}

LogicalResult exg::checkScalarRegion(Region &region, ArrayRef<ValueRange> taken,
                                     TypeRange yielded) {
  SmallVector<Type> arguments;
  for (ValueRange tensors : taken)
    llvm::append_range(arguments, getElementTypes(tensors));
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (region.getArgumentTypes() == TypeRange(arguments) && yield &&
      yield.getOperandTypes() == yielded)
    return success();
  return region.getParentOp()->emitOpError()
         << "expects a region that takes (" << arguments
         << ") and ends in an 'exg.yield' of (" << yielded << ")";
}

SmallVector<Type> exg::getElementTypes(ValueRange tensors) {
  return llvm::map_to_vector(
      tensors, [](Value tensor) { return getElementTypeOrSelf(tensor); });
}

LogicalResult exg::checkList(std::optional<Location> loc, StringRef role,
                             ArrayRef<int64_t> list, size_t count,
                             int64_t least) {
  if (list.size() != count)
    return emitOptionalError(loc, "expected ", count,
                             count == 1 ? " entry in '" : " entries in '", role,
                             "', but got ", list.size());
  for (int64_t entry : list)
    if (entry < least || entry > INT32_MAX)
      return emitOptionalError(loc, "expected the entries of '", role,
                               "' to lie in [", least, ", ", INT32_MAX,
                               "], but got ", entry);
  return success();
}
