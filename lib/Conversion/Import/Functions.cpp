//===- Functions.cpp - Importing functions and calls ----------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult importBody(RewriterBase &rewriter, func::FuncOp op) {
  if (!op.getBody().hasOneBlock() || !isa<func::ReturnOp>(op.front().back()))
    return emitError(op.getLoc())
           << "the function '" << op.getName()
           << "' has unstructured control flow; run lift-cf-to-scf first";

  op.walk([&](func::CallOp call) {
    rewriter.setInsertionPoint(call);
    rewriter.replaceOpWithNewOp<CallOp>(call, call.getResultTypes(),
                                        call.getCallee(), call.getOperands());
  });
  Operation *terminator = op.front().getTerminator();
  rewriter.setInsertionPoint(terminator);
  rewriter.replaceOpWithNewOp<ReturnOp>(terminator, terminator->getOperands());
  return success();
}

static LogicalResult importFunction(RewriterBase &rewriter, func::FuncOp op) {
  if (!op.isExternal() && failed(importBody(rewriter, op)))
    return failure();
  rewriter.setInsertionPoint(op);
  auto graph =
      GraphOp::create(rewriter, op.getLoc(), op.getName(), op.getFunctionType(),
                      op.getSymVisibilityAttr(), op.getArgAttrsAttr(),
                      op.getResAttrsAttr(), op.getNoInline());
  graph.getBodyRegion().takeBody(op.getBody());
  rewriter.eraseOp(op);
  return success();
}

LogicalResult exg::importFunctions(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  for (auto op : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
    if (failed(importFunction(rewriter, op)))
      return failure();
  return success();
}
