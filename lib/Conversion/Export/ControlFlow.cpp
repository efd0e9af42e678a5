//===- ControlFlow.cpp - Branches and loops as scf ------------------------===//

#include "CodeGen/Lowering/Branches.h"
#include "Conversion/Export/Steps.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

static Value asScalar(OpBuilder &builder, Value condition) {
  return isa<TensorType>(condition.getType())
             ? buildFirstElement(builder, condition.getLoc(), condition)
             : condition;
}

/// Moves the ops of `from` to the end of `to`, and leaves `rewriter` there.
/// Returns what the terminator, which is dropped, had as operands.
static SmallVector<Value> moveBody(RewriterBase &rewriter, Block &from,
                                   Block *to, ValueRange arguments) {
  rewriter.mergeBlocks(&from, to, arguments);
  SmallVector<Value> values = to->back().getOperands();
  rewriter.eraseOp(&to->back());
  rewriter.setInsertionPointToEnd(to);
  return values;
}

static Block *addBlock(OpBuilder &builder, Region &region, TypeRange types) {
  return builder.createBlock(
      &region, {}, types, SmallVector<Location>(types.size(), region.getLoc()));
}

void exg::exportToScf(IfOp op) {
  IRRewriter rewriter(op);
  auto branch = scf::IfOp::create(rewriter, op.getLoc(), op.getResultTypes(),
                                  asScalar(rewriter, op.getCondition()),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [from, to] :
       llvm::zip_equal(op->getRegions(), branch->getRegions()))
    scf::YieldOp::create(
        rewriter, op.getLoc(),
        moveBody(rewriter, from.front(), &to.front(), op.getInputs()));
  rewriter.replaceOp(op, branch);
}

void exg::exportToScf(WhileOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  // Upstream's canonicalizer miscompiles a loop that forwards one value twice.
  ValueRange forwarded =
      cast<ConditionOp>(op.getConditionRegion().front().back()).getValues();
  SetVector<Value> distinct(llvm::from_range, forwarded);
  SmallVector<size_t> places =
      llvm::map_to_vector(forwarded, [&](Value value) -> size_t {
        return llvm::find(distinct, value) - distinct.begin();
      });
  auto spread = [&](ValueRange values) {
    return llvm::map_to_vector(places,
                               [&](size_t place) { return values[place]; });
  };
  auto loop = scf::WhileOp::create(
      rewriter, loc, ValueRange(distinct.getArrayRef()).getTypes(),
      op.getInitValues());

  Block *before = addBlock(rewriter, loop.getBefore(), op.getResultTypes());
  SmallVector<Value> test = moveBody(rewriter, op.getConditionRegion().front(),
                                     before, before->getArguments());
  SetVector<Value> passed(llvm::from_range, llvm::drop_begin(test));
  scf::ConditionOp::create(rewriter, loc, asScalar(rewriter, test.front()),
                           passed.getArrayRef());

  Block *after = addBlock(rewriter, loop.getAfter(), loop.getResultTypes());
  scf::YieldOp::create(rewriter, loc,
                       moveBody(rewriter, op.getBodyRegion().front(), after,
                                spread(after->getArguments())));
  rewriter.replaceOp(op, spread(loop.getResults()));
}

/// The loop carries whether to go on, and the counter, ahead of the carries.
static void exportWithExit(ForOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  SmallVector<Value> inits = {arith::ConstantIntOp::create(rewriter, loc, 1, 1),
                              op.getLowerBound()};
  llvm::append_range(inits, op.getInitValues());
  auto loop = scf::WhileOp::create(rewriter, loc,
                                   op.getBody()->getArgumentTypes(), inits);

  ValueRange state =
      addBlock(rewriter, loop.getBefore(), ValueRange(inits).getTypes())
          ->getArguments();
  Value isInRange = arith::CmpIOp::create(
      rewriter, loc, arith::CmpIPredicate::slt, state[1], op.getUpperBound());
  scf::ConditionOp::create(
      rewriter, loc, arith::AndIOp::create(rewriter, loc, state[0], isInRange),
      state.drop_front());

  Block *after = addBlock(rewriter, loop.getAfter(), loop.getResultTypes());
  SmallVector<Value> next =
      moveBody(rewriter, *op.getBody(), after, after->getArguments());
  next.front() = asScalar(rewriter, next.front());
  next.insert(next.begin() + 1,
              buildNextCounter(rewriter, op, after->getArgument(0)));
  scf::YieldOp::create(rewriter, loc, next);
  rewriter.replaceOp(op, loop.getResults().drop_front());
}

void exg::exportToScf(ForOp op) {
  if (isa<ConditionOp>(op.getBody()->back()))
    return exportWithExit(op);
  IRRewriter rewriter(op);
  auto loop =
      scf::ForOp::create(rewriter, op.getLoc(), op.getLowerBound(),
                         op.getUpperBound(), op.getStep(), op.getInitValues());
  Block *body = loop.getBody();
  body->clear();
  scf::YieldOp::create(
      rewriter, op.getLoc(),
      moveBody(rewriter, *op.getBody(), body, body->getArguments()));
  rewriter.replaceOp(op, loop);
}
