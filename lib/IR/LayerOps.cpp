//===- LayerOps.cpp - Activations, norms and attention --------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// Infers an op that keeps the type of its first operand, to which the others
/// broadcast.
static LogicalResult inferAlongAxis(std::optional<Location> loc,
                                    ValueRange operands, int64_t axis,
                                    SmallVectorImpl<Type> &results) {
  Value input = operands.front();
  if (failed(checkAxis(loc, axis, input)) ||    // (C1)
      failed(checkSameElements(loc, operands))) // (C2)
    return failure();
  for (Value other : operands.drop_front())
    if (failed(checkBroadcastsTo(loc, "scale or bias", other, shapeOf(input))))
      return failure();
  results.push_back(input.getType());
  return success();
}

LogicalResult SoftmaxOp::inferReturnTypes(MLIRContext *context,
                                          std::optional<Location> loc,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &results) {
  return inferAlongAxis(loc, op.getOperands(), op.getAxis(), results);
}

LogicalResult LogSoftmaxOp::inferReturnTypes(MLIRContext *context,
                                             std::optional<Location> loc,
                                             Adaptor op,
                                             SmallVectorImpl<Type> &results) {
  return inferAlongAxis(loc, op.getOperands(), op.getAxis(), results);
}

LogicalResult LayerNormOp::inferReturnTypes(MLIRContext *context,
                                            std::optional<Location> loc,
                                            Adaptor op,
                                            SmallVectorImpl<Type> &results) {
  return inferAlongAxis(loc, op.getOperands(), op.getAxis(), results);
}

LogicalResult RmsNormOp::inferReturnTypes(MLIRContext *context,
                                          std::optional<Location> loc,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &results) {
  return inferAlongAxis(loc, op.getOperands(), op.getAxis(), results);
}

LogicalResult AttentionOp::inferReturnTypes(MLIRContext *context,
                                            std::optional<Location> loc,
                                            Adaptor op,
                                            SmallVectorImpl<Type> &results) {
  ArrayRef<int64_t> query = shapeOf(op.getQuery()), key = shapeOf(op.getKey()),
                    value = shapeOf(op.getValue());
  if (failed(checkSameElements(loc, op.getOperands().take_front(3)))) // (C1)
    return failure();
  if (std::min({query.size(), key.size(), value.size()}) < 2)
    return emitOptionalError(
        loc, "expected a query, key and value of rank 2 or more");

  // (C2)
  auto getRows = [](ArrayRef<int64_t> shape) {
    return shape.drop_back().back();
  };
  if (!dimsAgree(query.back(), key.back()))
    return emitOptionalError(loc, "a query has ", query.back(),
                             " elements, but a key has ", key.back());
  if (!dimsAgree(getRows(key), getRows(value)))
    return emitOptionalError(loc, "there are ", getRows(key), " keys, but ",
                             getRows(value), " values");
  FailureOr<Shape> scores =
      broadcastShapes(loc, query.drop_back(2), key.drop_back(2));
  if (failed(scores))
    return failure();
  FailureOr<Shape> shape = broadcastShapes(loc, *scores, value.drop_back(2));
  if (failed(shape))
    return failure();
  scores->append({getRows(query), getRows(key)});
  shape->append({getRows(query), value.back()});

  if (Value mask = op.getMask()) // (C3)
    if (failed(checkBroadcastsTo(loc, "mask", mask, *scores)) ||
        (!getElementTypeOrSelf(mask).isInteger(1) &&
         failed(checkSameElements(loc, {op.getQuery(), mask}))))
      return failure();
  results.push_back(tensorTypeOf(op.getQuery()).clone(*shape));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/LayerOps.cpp.inc"

void ExgDialect::registerLayerOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/LayerOps.cpp.inc"
      >();
}
