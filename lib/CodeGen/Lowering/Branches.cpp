//===- Branches.cpp - Branches and loops as blocks ------------------------===//
//
// They go straight to cf and not through scf, so that a failed `exg.require`
// can leave the function from any depth.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/Branches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Splits the block after an op and moves the op's regions in between.
struct Flattened {
  Flattened(RewriterBase &rewriter, Operation *op);

  /// Receives the results.
  Block *exit;
  /// The first block and the terminator of each region.
  SmallVector<Block *, 2> entries;
  SmallVector<Operation *, 2> terminators;
};
} // namespace

Flattened::Flattened(RewriterBase &rewriter, Operation *op) {
  exit = op->getBlock()->splitBlock(std::next(op->getIterator()));
  for (Value result : op->getResults())
    result.replaceAllUsesWith(
        exit->addArgument(result.getType(), op->getLoc()));
  for (Region &region : op->getRegions()) {
    entries.push_back(&region.front());
    terminators.push_back(region.back().getTerminator());
    rewriter.inlineRegionBefore(region, exit);
  }
}

static void replaceByJump(RewriterBase &rewriter, Operation *op, Block *target,
                          ValueRange values) {
  rewriter.setInsertionPoint(op);
  cf::BranchOp::create(rewriter, op->getLoc(), target, values);
  op->erase();
}

static void replaceByTest(RewriterBase &rewriter, ConditionOp op, Block *next,
                          ValueRange nextValues, Block *exit) {
  rewriter.setInsertionPoint(op);
  cf::CondBranchOp::create(rewriter, op.getLoc(), op.getCondition(), next,
                           nextValues, exit, op.getValues());
  op.erase();
}

void exg::lowerToBranches(IfOp op) {
  IRRewriter rewriter(op);
  Flattened arms(rewriter, op);
  cf::CondBranchOp::create(rewriter, op.getLoc(), op.getCondition(),
                           arms.entries[0], arms.entries[1]);
  op.erase();
  for (Operation *yield : arms.terminators)
    replaceByJump(rewriter, yield, arms.exit, yield->getOperands());
}

void exg::lowerToBranches(WhileOp op) {
  IRRewriter rewriter(op);
  Flattened loop(rewriter, op);
  replaceByJump(rewriter, op, loop.entries[0], op.getInitValues());
  auto test = cast<ConditionOp>(loop.terminators[0]);
  replaceByTest(rewriter, test, loop.entries[1], test.getValues(), loop.exit);
  Operation *yield = loop.terminators[1];
  replaceByJump(rewriter, yield, loop.entries[0], yield->getOperands());
}

Value exg::buildNextCounter(OpBuilder &builder, ForOp op, Value counter) {
  Location loc = op.getLoc();
  Value step = op.getStep();
  if (!matchPattern(step, m_One()))
    step = arith::MinUIOp::create(
        builder, loc, step,
        arith::SubIOp::create(builder, loc, op.getUpperBound(), counter));
  return arith::AddIOp::create(builder, loc, counter, step);
}

void exg::lowerToBranches(ForOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  Flattened loop(rewriter, op);
  Block *body = loop.entries[0];
  Block *header =
      rewriter.createBlock(body, body->getArgumentTypes(),
                           SmallVector<Location>(body->getNumArguments(), loc));
  Value counter = header->getArgument(0);
  Value isInRange = arith::CmpIOp::create(
      rewriter, loc, arith::CmpIPredicate::slt, counter, op.getUpperBound());
  cf::CondBranchOp::create(rewriter, loc, isInRange, body,
                           header->getArguments(), loop.exit,
                           header->getArguments().drop_front());

  Operation *end = loop.terminators[0];
  rewriter.setInsertionPoint(end);
  SmallVector<Value> next = {buildNextCounter(rewriter, op, counter)};
  llvm::append_range(next, end->getOperands().take_back(op.getNumResults()));
  if (auto test = dyn_cast<ConditionOp>(end))
    replaceByTest(rewriter, test, header, next, loop.exit);
  else
    replaceByJump(rewriter, end, header, next);

  SmallVector<Value> first = {op.getLowerBound()};
  llvm::append_range(first, op.getInitValues());
  replaceByJump(rewriter, op, header, first);
}
