//===- StructureExpansions.cpp - Scans, sequences and conditions ----------===//

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

/// Moves the ops of `body` to the insertion point, and returns what it yields.
static SmallVector<Value> inlineBody(RewriterBase &rewriter, Block &body,
                                     ValueRange arguments) {
  rewriter.replaceAllUsesWith(body.getArguments(), arguments);
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    rewriter.moveOpBefore(&op, rewriter.getBlock(),
                          rewriter.getInsertionPoint());
  return body.getTerminator()->getOperands();
}

static SmallVector<Value> expandSequence(SequenceOp op,
                                         RewriterBase &rewriter) {
  // A nested sequence passes its location on when its own turn comes.
  op.getBody()->walk<WalkOrder::PreOrder>([&](Operation *step) {
    step->setLoc(CallSiteLoc::get(step->getLoc(), op.getLoc()));
    return isa<SequenceOp>(step) ? WalkResult::skip() : WalkResult::advance();
  });
  return inlineBody(rewriter, *op.getBody(), op.getInputs());
}

/// Returns the tensor in which `op` stacks `row`, whose extents must be the
/// same in all trips.
static FailureOr<TensorSpec> findStack(ScanOp op, Value row, Value output) {
  TensorSpec stack(output.getType());
  if (!isOpen(output.getType()))
    return stack;

  auto isOutside = [&](const Extent &extent) {
    return liesOutside(extent, op);
  };
  if (!llvm::all_of(findShape(row), isOutside))
    for (Operation &step : llvm::make_early_inc_range(*op.getBody()))
      if (canRunOnEntry(&step) &&
          llvm::none_of(step.getOperands(), [&](Value operand) {
            return operand.getParentBlock() == op.getBody();
          }))
        step.moveBefore(op);
  stack.shape = findShape(row);
  if (!llvm::all_of(stack.shape, isOutside))
    return op.emitOpError() << "stacks rows of " << row.getType()
                            << ", whose sizes may differ from trip to trip";
  stack.shape.insert(stack.shape.begin(),
                     findExtent(op.getInputs().front(), 0));
  return stack;
}

static FailureOr<SmallVector<Value>> expandScan(ScanOp op,
                                                RewriterBase &rewriter) {
  Location loc = op.getLoc();
  auto constant = [&](const Extent &value) {
    return buildExtent(rewriter, loc, value);
  };
  Extent length = findExtent(op.getInputs().front(), 0);
  for (Value input : op.getInputs())
    Admission(rewriter, loc)
        .equal(findExtent(input, 0), length,
               "the inputs of a scan differ in length");
  size_t numCarries = op.getInitValues().size();
  SmallVector<Value> inits(op.getInitValues());
  for (auto [row, output] : llvm::drop_begin(
           llvm::zip_equal(op.getBody()->getTerminator()->getOperands(),
                           op.getResults()),
           numCarries)) {
    FailureOr<TensorSpec> stack = findStack(op, row, output);
    if (failed(stack))
      return failure();
    inits.push_back(buildEmpty(rewriter, loc, *stack));
  }
  Value zero = constant(0), end = constant(length), one = constant(1);
  if (length == 0)
    return inits;

  auto loop =
      ForOp::create(rewriter, loc, op.getResultTypes(), zero, end, one, inits);
  Block *body =
      rewriter.createBlock(&loop.getBodyRegion(), {}, zero.getType(), loc);
  body->addArguments(op.getResultTypes(),
                     SmallVector<Location>(inits.size(), loc));
  ValueRange carries = loop.getRegionIterArgs();
  Value row = loop.getCounter();
  if (op.getReverse())
    row = arith::SubIOp::create(rewriter, loc, constant(length - 1), row);

  auto selectRow = [&](Value tensor) {
    return UnitSlice(rewriter, loc, TensorSpec::of(tensor)).narrow(0, {row});
  };
  SmallVector<Value> arguments;
  for (auto [input, argument] :
       llvm::zip(op.getInputs(), op.getBody()->getArguments()))
    arguments.push_back(
        selectRow(input).extract(rewriter, loc, tensorTypeOf(argument), input));
  llvm::append_range(arguments, carries.take_front(numCarries));
  SmallVector<Value> next = inlineBody(rewriter, *op.getBody(), arguments);
  for (auto [value, output] :
       llvm::drop_begin(llvm::zip_equal(next, carries), numCarries))
    value = selectRow(output).insert(rewriter, loc, value, output);
  YieldOp::create(rewriter, loc, next);
  return SmallVector<Value>(loop.getResults());
}

template <typename Op>
static LogicalResult extractCondition(Op op, PatternRewriter &rewriter) {
  if (!isa<TensorType>(op.getCondition().getType()))
    return failure();
  Value scalar = buildFirstElement(rewriter, op.getLoc(), op.getCondition());
  rewriter.modifyOpInPlace(op, [&] { op.getConditionMutable().set(scalar); });
  return success();
}

static LogicalResult captureInputs(IfOp op, PatternRewriter &rewriter) {
  if (op.getInputs().empty())
    return failure();
  for (Region *region : op.getRegions()) {
    rewriter.replaceAllUsesWith(region->getArguments(), op.getInputs());
    region->front().eraseArguments(0, region->getNumArguments());
  }
  rewriter.modifyOpInPlace(op, [&] { op.getInputsMutable().clear(); });
  return success();
}

void exg::populateStructureExpansions(RewritePatternSet &patterns) {
  patterns.add(extractCondition<IfOp>)
      .add(extractCondition<ConditionOp>)
      .add(captureInputs);
}

void exg::attachStructureSequences(MLIRContext *context) {
  attachSequences<expandSequence, expandScan>(context);
}
