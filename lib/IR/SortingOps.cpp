//===- SortingOps.cpp - Sort and top-k ------------------------------------===//

#include "IR/Inference.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

static void appendValuesAndIndices(RankedTensorType values,
                                   SmallVectorImpl<Type> &results) {
  results.append(
      {values, values.clone(IntegerType::get(values.getContext(), 64))});
}

LogicalResult SortOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> loc, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  appendValuesAndIndices(tensorTypeOf(op.getInput()), results);
  return success();
}

LogicalResult SortByOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> loc,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &results) {
  if (failed(checkSameShapes(loc, "inputs", op.getInputs()))) // (C1)
    return failure();
  llvm::append_range(results, op.getInputs().getTypes());
  return checkAxis(loc, op.getAxis(), op.getInputs().front()); // (C2)
}

LogicalResult SortByOp::verifyRegions() {
  return checkScalarRegion(getComparator(), {getInputs(), getInputs()}, // (C3)
                           IntegerType::get(getContext(), 1));
}

LogicalResult TopKOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> loc, Adaptor op,
                                       SmallVectorImpl<Type> &results) {
  if (failed(checkAxis(loc, op.getAxis(), op.getInput()))) // (C1)
    return failure();
  Shape shape(shapeOf(op.getInput()));
  int64_t k = op.getK(), &size = shape[op.getAxis()];
  if (k < 0 || (ShapedType::isStatic(size) && k > size)) // (C2)
    return emitOptionalError(loc, "cannot take ", k, " elements along axis ",
                             op.getAxis(), " of ", describeShape(shape));
  size = k;
  appendValuesAndIndices(tensorTypeOf(op.getInput()).clone(shape), results);
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/SortingOps.cpp.inc"

void ExgDialect::registerSortingOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/SortingOps.cpp.inc"
      >();
}
