//===- QuantizationOps.cpp - Integers that stand for reals ----------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

template <typename Op>
static LogicalResult verifyScaling(Op op, Value reals, Value integers) {
  Location loc = op.getLoc();
  Shape shape(shapeOf(op.getInput()));
  if (shapeOf(op.getResult()) != ArrayRef(shape)) // (C1)
    return op.emitOpError("must keep the shape ") << describeShape(shape);

  Value zeroPoint = op.getZeroPoint();
  if (failed(checkSameElements(loc, {reals, op.getScale()})) || // (C2)
      (zeroPoint && failed(checkSameElements(loc, {integers, zeroPoint}))))
    return failure();

  // (C3)
  if (op.getBlock().has_value() != op.getAxis().has_value())
    return op.emitOpError("needs both a block and an axis, or neither");
  if (op.getBlock()) {
    int64_t block = *op.getBlock(), axis = *op.getAxis();
    if (failed(checkList(loc, "block", block, 1, 1)) ||
        failed(checkAxis(loc, axis, op.getInput())))
      return failure();
    if (ShapedType::isStatic(shape[axis]))
      shape[axis] = llvm::divideCeil(shape[axis], block);
  }

  // (C4)
  if (failed(checkBroadcastsTo(loc, "scale", op.getScale(), shape)))
    return failure();
  return zeroPoint ? checkBroadcastsTo(loc, "zero point", zeroPoint, shape)
                   : success();
}

LogicalResult DequantizeOp::verify() {
  return verifyScaling(*this, getResult(), getInput());
}

LogicalResult QuantizeOp::verify() {
  return verifyScaling(*this, getInput(), getResult());
}

LogicalResult UnpackOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  Shape shape(shapeOf(op.getInput()));
  int64_t &extent = shape[op.getAxis()];
  extent = addExtents(extent, extent);
  results.push_back(tensorTypeOf(op.getInput()).clone(shape));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/QuantizationOps.cpp.inc"

void ExgDialect::registerQuantizationOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/QuantizationOps.cpp.inc"
      >();
}
