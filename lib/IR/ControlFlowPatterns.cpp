//===- ControlFlowPatterns.cpp - Canonicalizing branches and loops --------===//
//
// The patterns inline a branch or loop whose course is known, drop the carries
// that never change or that nothing needs, and raise an `exg.while` that only
// counts to an `exg.for`, whose trips later phases can count.
//
//===----------------------------------------------------------------------===//

#include "IR/Carries.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Replaces `op` by one run of `region`.
static LogicalResult replaceByRegion(PatternRewriter &rewriter, Operation *op,
                                     Region &region, ValueRange arguments) {
  Operation *terminator = region.front().getTerminator();
  rewriter.inlineBlockBefore(&region.front(), op, arguments);
  rewriter.replaceOp(op,
                     terminator->getOperands().take_back(op->getNumResults()));
  rewriter.eraseOp(terminator);
  return success();
}

//===----------------------------------------------------------------------===//
// Constant conditions and trip counts
//===----------------------------------------------------------------------===//

static LogicalResult inlineTakenRegion(IfOp op, PatternRewriter &rewriter) {
  APInt known;
  if (!matchPattern(op.getCondition(), m_ConstantInt(&known)))
    return failure();
  return replaceByRegion(rewriter, op, op->getRegion(known.isOne() ? 0 : 1),
                         op.getInputs());
}

static ConditionOp getTest(WhileOp op) {
  return cast<ConditionOp>(op.getConditionRegion().front().getTerminator());
}

static LogicalResult inlineFailingTest(WhileOp op, PatternRewriter &rewriter) {
  Value condition = getTest(op).getCondition();
  if (auto carry = dyn_cast<BlockArgument>(condition);
      carry && carry.getParentRegion() == &op.getConditionRegion())
    condition = op.getInitValues()[carry.getArgNumber()];
  if (!matchPattern(condition, m_Zero()))
    return failure();
  return replaceByRegion(rewriter, op, op.getConditionRegion(),
                         op.getInitValues());
}

static LogicalResult dropImpossibleExit(ForOp op, PatternRewriter &rewriter) {
  auto test = dyn_cast<ConditionOp>(op.getBody()->getTerminator());
  if (!test || !matchPattern(test.getCondition(), m_One()))
    return failure();
  rewriter.setInsertionPoint(test);
  rewriter.replaceOpWithNewOp<YieldOp>(test, test.getValues());
  return success();
}

static LogicalResult removeShortLoop(ForOp op, PatternRewriter &rewriter) {
  std::optional<int64_t> lower = getConstantIntValue(op.getLowerBound());
  std::optional<int64_t> upper = getConstantIntValue(op.getUpperBound());
  if (op.getLowerBound() == op.getUpperBound() ||
      (lower && upper && *lower >= *upper)) {
    rewriter.replaceOp(op, op.getInitValues());
    return success();
  }
  if (!lower || !upper)
    return failure();

  auto test = dyn_cast<ConditionOp>(op.getBody()->getTerminator());
  int64_t step = getConstantIntValue(op.getStep()).value_or(1);
  uint64_t distance = static_cast<uint64_t>(*upper) - *lower;
  if (!(step > 0 && distance <= static_cast<uint64_t>(step)) &&
      !(test && matchPattern(test.getCondition(), m_Zero())))
    return failure();
  SmallVector<Value> arguments = {op.getLowerBound()};
  llvm::append_range(arguments, op.getInitValues());
  return replaceByRegion(rewriter, op, op.getBodyRegion(), arguments);
}

//===----------------------------------------------------------------------===//
// Idle carries
//===----------------------------------------------------------------------===//

/// Returns the values of `loop` that an effect, a condition or a used result
/// depends on. A counter that only counts is not among them.
static DenseSet<Value> findNeededValues(Operation *loop,
                                        ArrayRef<Carry> carries) {
  DenseSet<Value> needed;
  SmallVector<Value> pending;
  auto need = [&](Value value) {
    if (value.getParentRegion()->getParentOp() == loop &&
        needed.insert(value).second)
      pending.push_back(value);
  };
  DenseSet<Operation *> visited;
  auto needOperands = [&](Operation *op) {
    if (!visited.insert(op).second)
      return;
    op->walk([&](Operation *nested) {
      llvm::for_each(nested->getOperands(), need);
    });
  };
  DenseMap<Value, const Carry *> carryOf;
  auto needCarry = [&](const Carry &carry) {
    llvm::for_each(carry.arguments, need);
    for (OpOperand *next : carry.forwarded)
      need(next->get());
  };
  for (const Carry &carry : carries) {
    for (Value argument : carry.arguments)
      carryOf[argument] = &carry;
    if (!carry.result.use_empty())
      needCarry(carry);
  }
  for (Region &region : loop->getRegions()) {
    for (Operation &op : region.front().without_terminator())
      if (!wouldOpBeTriviallyDead(&op))
        needOperands(&op);
    if (auto test = dyn_cast<ConditionOp>(region.front().getTerminator()))
      need(test.getCondition());
  }
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (Operation *op = value.getDefiningOp())
      needOperands(op);
    else if (const Carry *carry = carryOf.lookup(value))
      needCarry(*carry);
  }
  return needed;
}

/// Removes the carries that never change, and those that nothing needs.
template <typename Loop>
static LogicalResult removeIdleCarries(Loop loop, PatternRewriter &rewriter) {
  SmallVector<Carry> carries = getCarries(loop);
  DenseSet<Value> needed = findNeededValues(loop, carries);
  llvm::BitVector idle;
  for (const Carry &carry : carries)
    idle.push_back(carry.isInvariant() ||
                   !needed.contains(carry.arguments.front()));
  if (idle.none())
    return failure();
  for (unsigned position : idle.set_bits())
    for (Value value : carries[position].getValues())
      rewriter.replaceAllUsesWith(value, carries[position].init->get());
  eraseCarries(rewriter, loop, idle);
  return success();
}

//===----------------------------------------------------------------------===//
// Counted while loops
//===----------------------------------------------------------------------===//

namespace {
/// A while loop that runs as long as a carry, which grows by a constant, lies
/// below a fixed bound.
struct Counting {
  unsigned position;
  Value bound;
  int64_t step;
  bool isInclusive;
};
} // namespace

static std::optional<Counting> matchCounting(WhileOp op) {
  ConditionOp test = getTest(op);
  auto compare = test.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare || !llvm::hasNItems(*test->getBlock(), 2) ||
      compare->getBlock() != test->getBlock() || !compare->hasOneUse() ||
      !llvm::equal(test.getValues(), op.getRegionIterArgs()))
    return std::nullopt;

  using Predicate = arith::CmpIPredicate;
  Predicate predicate = compare.getPredicate();
  Value below = compare.getLhs(), bound = compare.getRhs();
  if (predicate == Predicate::sgt || predicate == Predicate::sge)
    std::swap(below, bound);
  else if (predicate != Predicate::slt && predicate != Predicate::sle)
    return std::nullopt;
  auto counter = dyn_cast<BlockArgument>(below);
  Type type = below.getType();
  if (!counter || counter.getOwner() != test->getBlock() ||
      !op.isDefinedOutsideOfLoop(bound) || !type.isIntOrIndex())
    return std::nullopt;

  unsigned position = counter.getArgNumber();
  auto next = op.getYieldedValues()[position].getDefiningOp<arith::AddIOp>();
  if (!next || next.getLhs() != op.getBodyRegion().getArgument(position))
    return std::nullopt;
  Counting counting{position, bound,
                    getConstantIntValue(next.getRhs()).value_or(0),
                    predicate == Predicate::sle || predicate == Predicate::sge};

  // The counter must pass the bound without wrapping around.
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  if (counting.step <= 0 || width > 64)
    return std::nullopt;
  int64_t highest = llvm::maxIntN(width);
  int64_t overshoot = counting.step - !counting.isInclusive;
  if (getConstantIntValue(bound).value_or(highest) > highest - overshoot)
    return std::nullopt;
  return counting;
}

static LogicalResult raiseToFor(WhileOp op, PatternRewriter &rewriter) {
  std::optional<Counting> counting = matchCounting(op);
  if (!counting)
    return failure();
  Location loc = op.getLoc();
  Type index = rewriter.getIndexType();
  auto convert = [&](Value value, Type type) -> Value {
    return value.getType() == type
               ? value
               : arith::IndexCastOp::create(rewriter, loc, type, value);
  };
  Value lower = convert(op.getInitValues()[counting->position], index);
  Value upper =
      counting->isInclusive
          ? arith::ConstantIndexOp::create(
                rewriter, loc, *getConstantIntValue(counting->bound) + 1)
          : convert(counting->bound, index);
  Value step = arith::ConstantIndexOp::create(rewriter, loc, counting->step);
  auto loop = ForOp::create(rewriter, loc, op.getResultTypes(), lower, upper,
                            step, op.getInitValues());
  Region &body = loop.getBodyRegion();
  rewriter.inlineRegionBefore(op.getBodyRegion(), body, body.end());

  // The carry stays for the sake of its result, and goes if that is unused.
  Value carried = body.getArgument(counting->position);
  rewriter.setInsertionPointToStart(&body.front());
  rewriter.replaceAllUsesWith(
      carried, convert(body.insertArgument(0u, index, loc), carried.getType()));
  rewriter.replaceOp(op, loop);
  return success();
}

void IfOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                       MLIRContext *) {
  patterns.add(inlineTakenRegion);
  populateRegionBranchOpInterfaceCanonicalizationPatterns(patterns,
                                                          getOperationName());
}

void WhileOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                          MLIRContext *) {
  patterns.add(inlineFailingTest)
      .add(removeIdleCarries<WhileOp>)
      .add(raiseToFor);
}

void ForOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                        MLIRContext *) {
  patterns.add(dropImpossibleExit)
      .add(removeShortLoop)
      .add(removeIdleCarries<ForOp>);
}
