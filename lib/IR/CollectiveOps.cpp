//===- CollectiveOps.cpp - What GPU threads do together -------------------===//

#include "IR/Collectives.h"
#include "IR/Inference.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult ScanRunsOp::verify() {
  if (getType().getRank() != 3) // (C1)
    return emitOpError() << "needs an input of rank 3, not " << getType();
  return checkSameShapes(getLoc(), "input", getCollectedTensors(*this));
}

LogicalResult ScanRunsOp::verifyRegions() { // (C2)
  Value input = getInput();
  return checkScalarRegion(getCombiner(), {input, input},
                           getType().getElementType());
}

LogicalResult SortRunsOp::verify() {
  if (failed(checkSameShapes(getLoc(), "input", getInputs()))) // (C1)
    return failure();
  Value keys = getInputs().front();
  if (getInputs().size() > 2 || shapeOf(keys).size() != 2)
    return emitOpError("needs one or two matrices");
  Type key = getElementTypeOrSelf(keys);
  if (!key.isSignlessIntOrFloat() || // (C2)
      !llvm::is_contained({8U, 16U, 32U, 64U}, key.getIntOrFloatBitWidth()))
    return emitOpError() << "cannot sort elements of type " << key;
  if (getResultTypes() != getInputs().getTypes()) // (C3)
    return emitOpError("needs results of its inputs' types");
  return success();
}

LogicalResult PutOp::verify() {
  if (getIndices().size() != getType().getShape().size()) // (C1)
    return emitOpError() << "needs indices for each dimension of " << getType();
  return success( // (C2)
      succeeded(checkSameElements(getLoc(), {getDest(), getValues()})) &&
      succeeded(
          checkSameShapes(getLoc(), "operand", getCollectedTensors(*this))));
}

SmallVector<Value> exg::getCollectedTensors(Operation *op) {
  return llvm::filter_to_vector(
      op->getOperands().drop_front(isa<PutOp>(op) ? 1 : 0),
      [](Value operand) { return isa<TensorType>(operand.getType()); });
}

Operation *exg::findCollective(KernelOp kernel) {
  ValueRange results = kernel.getBody()->getTerminator()->getOperands();
  Operation *op = results.empty() ? nullptr : results.front().getDefiningOp();
  return isCollective(op) && llvm::equal(results, op->getResults()) ? op
                                                                    : nullptr;
}

OpOperand *exg::findUpdatedInput(KernelOp kernel) {
  auto put = dyn_cast_if_present<PutOp>(findCollective(kernel));
  auto dest = put ? dyn_cast<BlockArgument>(put.getDest()) : nullptr;
  return dest && dest.hasOneUse() ? &kernel->getOpOperand(dest.getArgNumber())
                                  : nullptr;
}

#define GET_OP_CLASSES
#include "exg/IR/CollectiveOps.cpp.inc"

void ExgDialect::registerCollectiveOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/CollectiveOps.cpp.inc"
      >();
}
