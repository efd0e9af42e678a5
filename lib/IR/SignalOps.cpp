//===- SignalOps.cpp - Running sums, spectra and resizing -----------------===//

#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult CumulativeOp::inferReturnTypes(MLIRContext *context,
                                             std::optional<Location> loc,
                                             Adaptor op,
                                             SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  if (!llvm::is_contained({ReduceKind::Sum, ReduceKind::Product,
                           ReduceKind::Min, ReduceKind::Max},
                          op.getKind())) // (C2)
    return emitOptionalError(loc, "expected sum, product, min or max, but got ",
                             stringifyEnum(op.getKind()));
  results.push_back(op.getInput().getType());
  return success();
}

LogicalResult FftOp::inferReturnTypes(MLIRContext *context,
                                      std::optional<Location> loc, Adaptor op,
                                      SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getReal()))) // (C1)
    return failure();
  Type real = op.getReal().getType(), imaginary = op.getImaginary().getType();
  if (failed(verifyCompatibleShape(real, imaginary)) ||
      getElementTypeOrSelf(real) != getElementTypeOrSelf(imaginary)) // (C2)
    return emitOptionalError(loc, "expected parts of one type, but got ", real,
                             " and ", imaginary);
  results.append(2, real);
  return success();
}

LogicalResult ResizeOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  RankedTensorType type = tensorTypeOf(op.getInput());
  Shape shape(type.getShape());
  int64_t &size = shape[op.getAxis()];
  Value computed = op.getComputedPositions();
  if (op.getPositions().has_value() == static_cast<bool>(computed)) // (C5)
    return emitOptionalError(loc,
                             "expected either given or computed positions");
  ArrayRef<double> positions = op.getPositions().value_or(ArrayRef<double>());
  int64_t count = computed ? shapeOf(computed).front() : positions.size();
  if (size == 0 && count > 0)
    return emitOptionalError(loc, "cannot resample an empty axis");
  for (double position : positions)
    if (std::isnan(position) || std::abs(position) > kMaxBufferBytes) // (C2)
      return emitOptionalError(loc, "cannot resample at ", position);
  if (op.getKind() != ResizeKind::Nearest &&
      !type.getElementType().isFloat()) // (C3)
    return emitOptionalError(loc, "cannot interpolate ", type.getElementType(),
                             "; cast it to a float");
  double stretch = op.getStretch().convertToDouble();
  // The filter is tabulated when it is compiled.
  constexpr double kMaxOpenStretch = 1 << 16;
  double widest = ShapedType::isDynamic(size)
                      ? kMaxOpenStretch
                      : 2.0 * std::max<int64_t>(size, 1);
  if (std::isnan(stretch) || stretch < 1 || stretch > widest) // (C4)
    return emitOptionalError(
        loc,
        "expected a stretch from 1 to twice the size of the axis, but got ",
        stretch);
  size = count;
  results.push_back(type.clone(shape));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/SignalOps.cpp.inc"

void ExgDialect::registerSignalOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/SignalOps.cpp.inc"
      >();
}
