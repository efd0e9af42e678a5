//===- ScfControlFlow.cpp - Importing scf control flow --------------------===//
//
// Most ops map directly to `exg.if`, `exg.for` and `exg.while`. A switch
// becomes nested branches, and an `scf.forall` loops that run in order. Control
// flow in the body of a linalg op computes a single element, and stays as it
// is.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::isInElementBody(Operation *op) {
  while ((op = op->getParentOp()))
    if (isa<DestinationStyleOpInterface, tensor::GenerateOp, tensor::PadOp>(op))
      if (!isa<scf::ForallOp>(op))
        return true;
  return false;
}

void exg::moveBody(RewriterBase &rewriter, Region &from, Region &to) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.inlineRegionBefore(from, to, to.end());
  Operation *terminator = to.front().getTerminator();
  rewriter.setInsertionPoint(terminator);
  rewriter.replaceOpWithNewOp<YieldOp>(terminator, terminator->getOperands());
}

static void importIf(scf::IfOp op, PatternRewriter &rewriter) {
  auto branch = IfOp::create(rewriter, op.getLoc(), op.getResultTypes(),
                             op.getCondition());
  moveBody(rewriter, op.getThenRegion(), branch.getThenRegion());
  if (op.getElseRegion().empty()) {
    rewriter.createBlock(&branch.getElseRegion());
    YieldOp::create(rewriter, op.getLoc(), ValueRange());
  } else {
    moveBody(rewriter, op.getElseRegion(), branch.getElseRegion());
  }
  rewriter.replaceOp(op, branch);
}

/// Nests one branch for each case, with the default innermost.
static void importSwitch(scf::IndexSwitchOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  SmallVector<IfOp> branches;
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    Value matches = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, op.getArg(),
        arith::ConstantIndexOp::create(rewriter, loc, value));
    auto branch = IfOp::create(rewriter, loc, op.getResultTypes(), matches);
    if (!branches.empty())
      YieldOp::create(rewriter, loc, branch.getResults());
    moveBody(rewriter, region, branch.getThenRegion());
    rewriter.createBlock(&branch.getElseRegion());
    branches.push_back(branch);
  }
  auto fallback =
      scf::ExecuteRegionOp::create(rewriter, loc, op.getResultTypes());
  rewriter.inlineRegionBefore(op.getDefaultRegion(), fallback.getRegion(),
                              fallback.getRegion().end());
  if (branches.empty())
    return rewriter.replaceOp(op, fallback);
  YieldOp::create(rewriter, loc, fallback.getResults());
  rewriter.replaceOp(op, branches.front());
}

static void importRegion(scf::ExecuteRegionOp op, PatternRewriter &rewriter) {
  Operation *yield = op.getRegion().front().getTerminator();
  rewriter.inlineBlockBefore(yield->getBlock(), op);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
}

/// Whether `bound` may be negative as an index, once extended with zeros.
static bool maySetSignBit(Value bound) {
  return getBitWidth(bound.getType()) >= 64 &&
         getConstantIntValue(bound).value_or(-1) < 0;
}

static void importFor(scf::ForOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  auto convert = [&](Value value, Type type) -> Value {
    if (value.getType() == type)
      return value;
    if (op.getUnsignedCmp())
      return arith::IndexCastUIOp::create(rewriter, loc, type, value);
    return arith::IndexCastOp::create(rewriter, loc, type, value);
  };
  // An exg loop compares as signed, which is the same with the top bit flipped.
  bool isFlipped = op.getUnsignedCmp() && (maySetSignBit(op.getLowerBound()) ||
                                           maySetSignBit(op.getUpperBound()));
  auto flip = [&](Value value) -> Value {
    if (!isFlipped)
      return value;
    return arith::XOrIOp::create(
        rewriter, loc, value,
        arith::ConstantIndexOp::create(rewriter, loc, INT64_MIN));
  };
  Type index = rewriter.getIndexType();
  Value lower = flip(convert(op.getLowerBound(), index));
  Value upper = flip(convert(op.getUpperBound(), index));
  Value step = convert(op.getStep(), index);
  auto loop = ForOp::create(rewriter, loc, op.getResultTypes(), lower, upper,
                            step, op.getInitArgs());
  moveBody(rewriter, op.getRegion(), loop.getBodyRegion());

  BlockArgument counter = loop.getCounter();
  Type type = counter.getType();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(counter.getUses()));
  counter.setType(index);
  rewriter.setInsertionPointToStart(loop.getBody());
  Value converted = convert(flip(counter), type);
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(converted); });
  rewriter.replaceOp(op, loop);
}

/// Runs the trips in order. Kernels, not loops of the source, are what threads
/// share.
static void importForall(scf::ForallOp op, PatternRewriter &rewriter) {
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange counters,
                       ValueRange outputs) {
    IRMapping mapping;
    mapping.map(op.getInductionVars(), counters);
    mapping.map(op.getRegionOutArgs(), outputs);
    for (Operation &step : op.getBody()->without_terminator())
      builder.clone(step, mapping);
    for (Operation &step : op.getTerminator().getYieldingOps()) {
      auto insert = cast<tensor::ParallelInsertSliceOp>(step);
      auto operands = llvm::map_to_vector(step.getOperands(), [&](Value value) {
        return mapping.lookupOrDefault(value);
      });
      mapping.map(insert.getDest(),
                  tensor::InsertSliceOp::create(
                      builder, step.getLoc(), insert.getDestType(), operands,
                      step.getAttrDictionary().getValue()));
    }
    return llvm::map_to_vector<6>(op.getRegionOutArgs(), [&](Value output) {
      return mapping.lookup(output);
    });
  };
  SmallVector<Value> lower = op.getLowerBound(rewriter);
  SmallVector<Value> upper = op.getUpperBound(rewriter);
  SmallVector<Value> steps = op.getStep(rewriter);
  rewriter.replaceOp(op, scf::buildLoopNest(rewriter, op.getLoc(), lower, upper,
                                            steps, op.getOutputs(), buildBody)
                             .results);
}

/// Clones the first region of `op`; returns its condition, then its values.
static SmallVector<Value> cloneTest(scf::WhileOp op, OpBuilder &builder,
                                    ValueRange arguments) {
  IRMapping mapping;
  mapping.map(op.getBeforeArguments(), arguments);
  for (Operation &step : op.getBeforeBody()->without_terminator())
    builder.clone(step, mapping);
  return llvm::map_to_vector(
      op.getConditionOp().getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// An exg loop has one list of carries. Where the regions of `op` differ in
/// theirs, the first runs once before the loop and then at the end of each
/// trip.
static void importRotated(scf::WhileOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  SmallVector<Value> inits = cloneTest(op, rewriter, op.getInits());
  auto loop =
      WhileOp::create(rewriter, loc, TypeRange(ValueRange(inits)), inits);
  Block *test = rewriter.createBlock(&loop.getConditionRegion(), {},
                                     loop.getResultTypes(),
                                     SmallVector<Location>(inits.size(), loc));
  ConditionOp::create(rewriter, loc, test->getArgument(0),
                      test->getArguments());

  moveBody(rewriter, op.getAfter(), loop.getBodyRegion());
  loop.getBodyRegion().insertArgument(0u, rewriter.getI1Type(), loc);
  Operation *yield = loop.getBodyRegion().front().getTerminator();
  rewriter.setInsertionPoint(yield);
  rewriter.replaceOpWithNewOp<YieldOp>(
      yield, cloneTest(op, rewriter, yield->getOperands()));
  rewriter.replaceOp(op, loop.getResults().drop_front());
}

bool exg::isImportedTwice(Region &region) {
  auto op = dyn_cast<scf::WhileOp>(region.getParentOp());
  return op && &region == &op.getBefore() &&
         op.getInits().getTypes() != op.getResultTypes();
}

static void importWhile(scf::WhileOp op, PatternRewriter &rewriter) {
  if (isImportedTwice(op.getBefore()))
    return importRotated(op, rewriter);
  auto loop = WhileOp::create(rewriter, op.getLoc(), op.getResultTypes(),
                              op.getInits());
  scf::ConditionOp condition = op.getConditionOp();
  rewriter.inlineRegionBefore(op.getBefore(), loop.getConditionRegion(),
                              loop.getConditionRegion().end());
  moveBody(rewriter, op.getAfter(), loop.getBodyRegion());
  rewriter.setInsertionPoint(condition);
  rewriter.replaceOpWithNewOp<ConditionOp>(condition, condition.getCondition(),
                                           condition.getArgs());
  rewriter.replaceOp(op, loop);
}

template <typename Op, void (*Import)(Op, PatternRewriter &)>
static LogicalResult importIfStructure(Op op, PatternRewriter &rewriter) {
  bool hasBranches = llvm::any_of(op->getRegions(), [](Region &region) {
    return !region.empty() && !region.hasOneBlock();
  });
  if (hasBranches || isInElementBody(op))
    return failure();
  Import(op, rewriter);
  return success();
}

static LogicalResult importAssert(cf::AssertOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<RequireOp>(op, op.getArg(), op.getMsg());
  return success();
}

void exg::populateScfImport(RewritePatternSet &patterns) {
  patterns.add(importIfStructure<scf::IfOp, importIf>)
      .add(importIfStructure<scf::IndexSwitchOp, importSwitch>)
      .add(importIfStructure<scf::ExecuteRegionOp, importRegion>)
      .add(importIfStructure<scf::ForOp, importFor>)
      .add(importIfStructure<scf::ForallOp, importForall>)
      .add(importIfStructure<scf::WhileOp, importWhile>)
      .add(importAssert);
}
