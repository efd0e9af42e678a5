//===- ShapeOps.cpp - Ops that rearrange elements -------------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/VerificationUtils.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

/// Any rearrangement of a splat is a splat.
static OpFoldResult foldSplat(Attribute input, ShapedType result) {
  auto splat = dyn_cast_if_present<SplatElementsAttr>(input);
  if (!splat || !result.hasStaticShape() || result.getNumElements() == 0)
    return {};
  return splat.resizeSplat(result);
}

/// Folds an op that does nothing whenever it keeps a static type.
template <typename Op>
static OpFoldResult foldRearrangement(Op op, Attribute input) {
  if (!op.getType().hasStaticShape())
    return {};
  OpFoldResult same = foldTo(op, op.getInput());
  return same ? same : foldSplat(input, op.getType());
}

/// Unlike `getNumElements`, saturates.
static uint64_t countElements(RankedTensorType type) {
  uint64_t count = 1;
  for (uint64_t extent : type.getShape())
    count = llvm::SaturatingMultiply(count, extent);
  return count;
}

LogicalResult ReshapeOp::verify() {
  if (failed(verifyDynamicDimensionCount(*this, getType(), getSizes()))) // (C2)
    return failure();
  RankedTensorType input = getInput().getType();
  if (!input.hasStaticShape() || !getType().hasStaticShape() ||
      countElements(input) == countElements(getType())) // (C1)
    return success();
  return emitOpError() << "has " << countElements(input)
                       << " elements, but its result has "
                       << countElements(getType());
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (auto inner = getInput().getDefiningOp<ReshapeOp>();
      inner && getType().hasStaticShape())
    if (OpFoldResult original = foldTo(*this, inner.getInput()))
      return original;
  return foldRearrangement(*this, adaptor.getInput());
}

LogicalResult BroadcastOp::verify() {
  if (failed(verifyDynamicDimensionCount(*this, getType(), getSizes()))) // (C2)
    return failure();
  return checkBroadcastsTo(getLoc(), "input", getInput(),
                           getType().getShape()); // (C1)
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  return foldRearrangement(*this, adaptor.getInput());
}

LogicalResult TransposeOp::inferReturnTypes(MLIRContext *context,
                                            std::optional<Location> loc,
                                            Adaptor op,
                                            SmallVectorImpl<Type> &results) {
  RankedTensorType input = tensorTypeOf(op.getInput());
  ArrayRef<int64_t> permutation = op.getPermutation();
  if (permutation.size() != input.getShape().size() ||
      !isPermutationVector(permutation)) // (C1)
    return emitOptionalError(loc, describeShape(permutation),
                             " is not a permutation of the dimensions of ",
                             input);
  results.push_back(
      input.clone(applyPermutation(input.getShape(), permutation)));
  return success();
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (isIdentityPermutation(getPermutation()))
    return getInput();
  if (auto inner = getInput().getDefiningOp<TransposeOp>();
      inner && isIdentityPermutation(
                   applyPermutation(inner.getPermutation(), getPermutation())))
    return inner.getInput();
  return foldSplat(adaptor.getInput(), getType());
}

LogicalResult ConcatOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  ValueRange inputs = op.getInputs();
  int64_t axis = op.getAxis();
  if (inputs.empty()) // (C1)
    return emitOptionalError(loc, "expected at least one input");
  if (failed(checkAxis(loc, axis, inputs.front())) ||
      failed(checkSameElements(loc, inputs)))
    return failure();

  RankedTensorType first = tensorTypeOf(inputs.front());
  Shape shape(first.getShape());
  int64_t total = 0;
  shape[axis] = ShapedType::kDynamic;
  for (auto [position, input] : llvm::enumerate(inputs)) {
    if (failed(verifyCompatibleShape(shape, shapeOf(input)))) // (C2)
      return emitOptionalError(loc, "input #", position, " is ",
                               input.getType(), ", which differs from ", first,
                               " outside axis ", axis);
    total = addExtents(total, shapeOf(input)[axis]);
  }
  shape[axis] = total;
  results.push_back(first.clone(shape));
  return success();
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return getInputs().size() == 1 ? getInputs().front() : OpFoldResult();
}

LogicalResult PadOp::inferReturnTypes(MLIRContext *context,
                                      std::optional<Location> loc, Adaptor op,
                                      SmallVectorImpl<Type> &results) {
  RankedTensorType input = tensorTypeOf(op.getInput());
  if (failed(checkList(loc, "low", op.getLow(), input.getRank(), 0)) || // (C1)
      failed(checkList(loc, "high", op.getHigh(), input.getRank(), 0)))
    return failure();
  if (TypedAttr value = op.getValueAttr();
      value && value.getType() != input.getElementType()) // (C2)
    return emitOptionalError(loc, "the value is ", value.getType(),
                             ", but the elements are ", input.getElementType());
  Shape shape;
  for (auto [extent, low, high] :
       llvm::zip(input.getShape(), op.getLow(), op.getHigh()))
    shape.push_back(addExtents(extent, low + high));
  results.push_back(input.clone(shape));
  return success();
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  bool addsNothing =
      llvm::all_of(llvm::concat<const int64_t>(getLow(), getHigh()),
                   [](int64_t amount) { return amount == 0; });
  return addsNothing ? getInput() : OpFoldResult();
}

LogicalResult SliceOp::inferReturnTypes(MLIRContext *context,
                                        std::optional<Location> loc, Adaptor op,
                                        SmallVectorImpl<Type> &results) {
  RankedTensorType input = tensorTypeOf(op.getInput());
  if (failed(checkList(loc, "offsets", op.getOffsets(), input.getRank(),
                       0)) || // (C1)
      failed(checkList(loc, "sizes", op.getSizes(), input.getRank(), 0)))
    return failure();
  for (auto [dim, extent, offset, size] :
       llvm::enumerate(input.getShape(), op.getOffsets(), op.getSizes()))
    if (ShapedType::isStatic(extent) && offset + size > extent) // (C2)
      return emitOptionalError(loc, "the box ends at ", offset + size,
                               " in dimension ", dim, " of ", input);
  results.push_back(input.clone(op.getSizes()));
  return success();
}

OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  return foldRearrangement(*this, adaptor.getInput());
}

#define GET_OP_CLASSES
#include "exg/IR/ShapeOps.cpp.inc"

void ExgDialect::registerShapeOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/ShapeOps.cpp.inc"
      >();
}
