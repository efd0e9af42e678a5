//===- StatusOps.cpp - Run-time conditions --------------------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult RequireOp::canonicalize(RequireOp op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

#define GET_OP_CLASSES
#include "exg/IR/StatusOps.cpp.inc"

void ExgDialect::registerStatusOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/StatusOps.cpp.inc"
      >();
}
