//===- SelectionOps.cpp - Ops that keep some elements ---------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

static RankedTensorType getPositionsType(MLIRContext *context,
                                         int64_t count = ShapedType::kDynamic) {
  return RankedTensorType::get(count, IntegerType::get(context, 64));
}

static RankedTensorType openAxis(Value input, int64_t axis) {
  Shape shape(shapeOf(input));
  shape[axis] = ShapedType::kDynamic;
  return tensorTypeOf(input).clone(shape);
}

LogicalResult CompressOp::inferReturnTypes(MLIRContext *context,
                                           std::optional<Location> loc,
                                           Adaptor op,
                                           SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  ArrayRef<int64_t> shape = shapeOf(op.getInput()),
                    mask = shapeOf(op.getMask());
  if (mask.size() != 1 || !dimsAgree(mask.front(), shape[op.getAxis()])) // (C2)
    return emitOptionalError(loc, "a mask of ", describeShape(mask),
                             " does not fit axis ", op.getAxis(), " of ",
                             describeShape(shape));
  results.append(
      {openAxis(op.getInput(), op.getAxis()), getPositionsType(context)});
  return success();
}

LogicalResult UniqueOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  results.append(
      {openAxis(op.getInput(), op.getAxis()), getPositionsType(context),
       getPositionsType(context, shapeOf(op.getInput())[op.getAxis()]),
       getPositionsType(context)});
  return success();
}

LogicalResult
SuppressBoxesOp::inferReturnTypes(MLIRContext *context,
                                  std::optional<Location> loc, Adaptor op,
                                  SmallVectorImpl<Type> &results) {
  ArrayRef<int64_t> boxes = shapeOf(op.getBoxes()),
                    scores = shapeOf(op.getScores());
  if (boxes.size() != 2 || scores.size() != 1 ||
      !dimsAgree(boxes[0], scores[0]) || !dimsAgree(boxes[1], 4)) // (C1)
    return emitOptionalError(
        loc, "expected a box of 4 elements for each of the scores ",
        describeShape(scores), ", but got ", describeShape(boxes));
  if (failed(checkSameElements(loc, {op.getBoxes(), op.getOverlap()}))) // (C2)
    return failure();
  results.push_back(getPositionsType(context));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/SelectionOps.cpp.inc"

void ExgDialect::registerSelectionOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/SelectionOps.cpp.inc"
      >();
}
