//===- TosaControlFlow.cpp - Importing cond_if and while_loop -------------===//
//
// These do not go through scf: upstream refuses a loop in a loop and a branch
// in a branch.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Carries.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::exg;

// TOSA lets the types along an edge differ in how static they are; exg does
// not, so casts make up the difference.

static Value castTo(OpBuilder &builder, Value value, Type type) {
  return builder.createOrFold<tensor::CastOp>(value.getLoc(), type, value);
}

static void castOperands(PatternRewriter &rewriter,
                         MutableArrayRef<OpOperand> operands, TypeRange types) {
  for (auto [operand, type] : llvm::zip_equal(operands, types)) {
    rewriter.setInsertionPoint(operand.getOwner());
    operand.set(castTo(rewriter, operand.get(), type));
  }
}

/// Replaces the first arguments of `region` by `values`.
static void bindArguments(PatternRewriter &rewriter, Region &region,
                          unsigned count, ValueRange values) {
  rewriter.setInsertionPointToStart(&region.front());
  for (auto [argument, value] :
       llvm::zip(region.getArguments().take_front(count), values))
    rewriter.replaceAllUsesWith(argument,
                                castTo(rewriter, value, argument.getType()));
  region.front().eraseArguments(0, count);
}

static bool hasSingleBlocks(Operation *op) {
  return llvm::all_of(op->getRegions(),
                      [](Region &region) { return region.hasOneBlock(); });
}

static LogicalResult importIf(tosa::IfOp op, PatternRewriter &rewriter) {
  if (!hasSingleBlocks(op) || !op.getCondition().getType().hasRank())
    return failure();
  Value condition = buildFirstElement(rewriter, op.getLoc(), op.getCondition());
  auto branch =
      IfOp::create(rewriter, op.getLoc(), op.getResultTypes(), condition);
  for (auto [from, to] : llvm::zip(op.getRegions(), branch.getRegions())) {
    moveBody(rewriter, *from, *to);
    bindArguments(rewriter, *to, to->getNumArguments(), op.getInputList());
    castOperands(rewriter, getForwardedValues(*to), op.getResultTypes());
  }
  rewriter.replaceOp(op, branch);
  return success();
}

static LogicalResult importWhile(tosa::WhileOp op, PatternRewriter &rewriter) {
  if (!hasSingleBlocks(op) ||
      !isa<RankedTensorType>(
          op.getCondGraph().front().back().getOperand(0).getType()))
    return failure();
  Location loc = op.getLoc();
  TypeRange types = op.getResultTypes();
  SmallVector<Location> locations(types.size(), loc);
  auto loop = WhileOp::create(rewriter, loc, types, op.getInputList());
  castOperands(rewriter, loop->getOpOperands(), types);
  for (auto [from, to] : llvm::zip(op.getRegions(), loop.getRegions())) {
    moveBody(rewriter, *from, *to);
    unsigned count = to->getNumArguments();
    to->addArguments(types, locations);
    bindArguments(rewriter, *to, count, to->getArguments().drop_front(count));
  }
  castOperands(rewriter, getForwardedValues(loop.getBodyRegion()), types);

  Operation *test = loop.getConditionRegion().front().getTerminator();
  rewriter.setInsertionPoint(test);
  Value condition = buildFirstElement(rewriter, loc, test->getOperand(0));
  rewriter.replaceOpWithNewOp<ConditionOp>(test, condition,
                                           loop.getRegionIterArgs());
  rewriter.replaceOp(op, loop);
  return success();
}

void exg::populateTosaControlFlowImport(RewritePatternSet &patterns) {
  patterns.add(importIf).add(importWhile);
}
