//===- CompositeOps.cpp - Ops that users define ---------------------------===//

#include "IR/Signatures.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult SequenceOp::verifyRegions() {
  if (failed(verifyTypesAgree(*this, "region argument",
                              getBody()->getArgumentTypes(),
                              getOperandTypes()))) // (C1)
    return failure();
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield) // (C2)
    return emitOpError("expects its body to end in 'exg.yield'");
  return verifyTypesAgree(yield, "value", yield.getOperandTypes(),
                          getResultTypes());
}

LogicalResult SequenceOp::canonicalize(SequenceOp op,
                                       PatternRewriter &rewriter) {
  if (!op.getBody()->without_terminator().empty())
    return failure();
  auto toOperand = [&](Value argument) {
    return op.getOperand(cast<BlockArgument>(argument).getArgNumber());
  };
  rewriter.replaceOp(
      op, llvm::map_to_vector(op.getBody()->back().getOperands(), toOperand));
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/CompositeOps.cpp.inc"

void ExgDialect::registerCompositeOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/CompositeOps.cpp.inc"
      >();
}
