//===- BodyWrapper.cpp - A function of several blocks as one --------------===//

#include "Transforms/Bufferize/BodyWrapper.h"

#include "Transforms/Blocks.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

/// An attribute, since the op is made anew whenever its results change.
static constexpr StringLiteral kWrapper = "exg.wrapper";

static void buildWrapper(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  Block &entry = body.front();
  IRRewriter rewriter(function.getContext());
  entry.splitBlock(entry.getTerminator());
  rewriter.setInsertionPointToEnd(&entry);
  auto wrapper = scf::ExecuteRegionOp::create(rewriter, function.getLoc(),
                                              function.getResultTypes());
  wrapper->setDiscardableAttr(kWrapper, rewriter.getUnitAttr());
  auto exit =
      func::ReturnOp::create(rewriter, function.getLoc(), wrapper.getResults());
  Region &inside = wrapper.getRegion();
  inside.getBlocks().splice(inside.end(), body.getBlocks(),
                            std::next(body.begin()), body.end());
  for (auto old : llvm::make_early_inc_range(inside.getOps<func::ReturnOp>())) {
    exit->setLoc(old.getLoc());
    rewriter.setInsertionPoint(old);
    rewriter.replaceOpWithNewOp<scf::YieldOp>(old, old.getOperands());
  }
}

static void inlineWrapper(scf::ExecuteRegionOp wrapper) {
  IRRewriter rewriter(wrapper);
  Block *before = wrapper->getBlock(), *first = &wrapper.getRegion().front();
  Block *after = before->splitBlock(wrapper->getNextNode());
  auto exits = llvm::to_vector(wrapper.getRegion().getOps<scf::YieldOp>());
  for (Value result : wrapper.getResults())
    result.replaceAllUsesWith(
        after->addArgument(result.getType(), result.getLoc()));
  rewriter.inlineRegionBefore(wrapper.getRegion(), after);
  wrapper.erase();
  rewriter.mergeBlocks(first, before);

  if (exits.size() == 1) {
    rewriter.inlineBlockBefore(after, exits.front(),
                               exits.front().getResults());
    return exits.front().erase();
  }
  for (scf::YieldOp exit : exits) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<cf::BranchOp>(exit, after, exit.getResults());
  }
}

void exg::wrapBody(FunctionOpInterface function) {
  if (!function.getFunctionBody().hasOneBlock())
    buildWrapper(function);
  function.walk([](scf::ExecuteRegionOp op) { splitEdges(op.getRegion()); });
}

void exg::unwrapBody(FunctionOpInterface function) {
  scf::ExecuteRegionOp wrapper;
  function.walk([&](scf::ExecuteRegionOp op) {
    rejoinEdges(op.getRegion());
    if (op->getDiscardableAttr(kWrapper))
      wrapper = op;
  });
  if (wrapper)
    inlineWrapper(wrapper);
}
