//===- Polls.cpp - Where a call can be cancelled --------------------------===//

#include "CodeGen/Lowering/Polls.h"

#include "CodeGen/Lowering/StoredGlobals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;
using ContextField = ContextField;

/// The steps between two polls: about a millisecond.
static constexpr uint64_t kFullFuel = 1 << 22;
/// A function starts with little, since its caller pays for all of that.
static constexpr uint64_t kFirstFuel = 1 << 14;

bool Polls::areNeededIn(KernelOp kernel) {
  constexpr uint64_t kLongKernelSteps = 1 << 30;
  return StepCounts(CalleeSteps()).count(kernel) > kLongKernelSteps;
}

//===----------------------------------------------------------------------===//
// Placing
//===----------------------------------------------------------------------===//

void Polls::mark(OpBuilder &builder, Value steps) {
  marks.push_back(
      LLVM::CallOp::create(builder, steps.getLoc(), TypeRange(), "pay", steps));
}

void Polls::markAfter(Operation *op, uint64_t steps) {
  OpBuilder builder(op);
  if (!op->hasTrait<OpTrait::IsTerminator>())
    builder.setInsertionPointAfter(op);
  mark(builder, arith::ConstantIndexOp::create(builder, op->getLoc(),
                                               std::min(steps, kFullFuel)));
}

/// Returns the step of `op` if it is a counted loop that can be cut in strips.
static std::optional<int64_t> findStripStep(Operation *op) {
  constexpr int64_t kMaxStep = 1 << 16;
  if (!isa<ForOp, scf::ForOp>(op) || !op->getOperand(0).getType().isIndex() ||
      isa<ConditionOp>(op->getRegion(0).front().back()))
    return std::nullopt;
  std::optional<int64_t> step = getConstantIntValue(op->getOperand(2));
  return step > 0 && step <= kMaxStep ? step : std::nullopt;
}

/// `exg.for` and `scf.for` lay out their operands and regions alike.
void Polls::placeInStrips(Operation *loop, int64_t step,
                          uint64_t stepsPerTrip) {
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  Block &body = loop->getRegion(0).front();
  Value span =
      arith::ConstantIndexOp::create(builder, kFullFuel / stepsPerTrip * step);
  Operation *strips = builder.cloneWithoutRegions(*loop);
  strips->setOperand(2, span);
  loop->replaceAllUsesWith(strips);

  Block *strip = builder.createBlock(
      &strips->getRegion(0), {}, body.getArgumentTypes(),
      SmallVector<Location>(body.getNumArguments(), loop->getLoc()));
  Value begin = strip->getArgument(0);
  Value length = arith::MinUIOp::create(
      builder, span,
      arith::SubIOp::create(builder, loop->getOperand(1), begin));
  SmallVector<Value> operands = {begin,
                                 arith::AddIOp::create(builder, begin, length),
                                 loop->getOperand(2)};
  llvm::append_range(operands, strip->getArguments().drop_front());
  loop->setOperands(operands);
  loop->moveBefore(strip, strip->end());
  mark(builder, arith::MulIOp::create(
                    builder, length,
                    arith::ConstantIndexOp::create(
                        builder, llvm::divideCeil(stepsPerTrip, step))));
  builder.clone(body.back())->setOperands(loop->getResults());
}

/// These return the steps that are left to pay.
uint64_t Polls::placeInRegions(Operation *op, StepCounts &steps) {
  constexpr uint64_t kTightTripSteps = 256;
  if (std::optional<int64_t> step = findStripStep(op);
      step && steps.countOneTrip(op) <= kTightTripSteps) {
    placeInStrips(op, *step, steps.countOneTrip(op));
    return 1;
  }
  uint64_t unpaid = 1;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      unpaid += placeIn(block, steps);
  if (isa<LoopLikeOpInterface>(op))
    markAfter(op->getRegions().back().front().getTerminator(), unpaid);
  return unpaid;
}

uint64_t Polls::placeIn(Block &block, StepCounts &steps) {
  uint64_t unpaid = 0;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    uint64_t own = steps.count(op);
    if (own >= kFullFuel && op->getNumRegions() != 0 && !isa<KernelOp>(op))
      own = placeInRegions(op, steps);
    unpaid = llvm::SaturatingAdd(unpaid, own);
    // A kernel that stopped early is always followed by a poll, so nothing goes
    // on from its results.
    if (unpaid >= kFullFuel)
      markAfter(op, std::exchange(unpaid, 0));
  }
  return unpaid;
}

Polls Polls::place(Block &body, const CalleeSteps &callees) {
  Polls polls;
  StepCounts steps(callees);
  polls.unpaidSteps = polls.placeIn(body, steps);
  if (!polls.marks.empty())
    polls.unpaidSteps += kFirstFuel;
  return polls;
}

//===----------------------------------------------------------------------===//
// Lowering
//===----------------------------------------------------------------------===//

/// Returns the function that asks the context. A yes is kept as the failure, so
/// all threads come to see it, whatever the callback says later.
static LLVM::LLVMFuncOp getOrDefinePoll(PointerBuilder &builder,
                                        ModuleOp module) {
  constexpr StringLiteral kName = "exg_poll";
  if (auto known = module.lookupSymbol<LLVM::LLVMFuncOp>(kName))
    return known;
  LLVM::GlobalOp text =
      defineString(module, "exg_cancelled", "the call was cancelled");
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(module.getBody());
  Type pointer = builder.getPointerType();
  auto poll = LLVM::LLVMFuncOp::create(
      builder, kName, LLVM::LLVMFunctionType::get(builder.getI1Type(), pointer),
      LLVM::Linkage::Internal);
  poll.setNoInline(true);
  // Its callers then keep their values in registers.
  poll.setPassthroughAttr(builder.getStrArrayAttr({"cold"}));

  Block *start = poll.addEntryBlock(builder);
  auto addBlock = [&] {
    return builder.createBlock(&poll.getBody(), poll.end());
  };
  Block *recall = addBlock(), *ask = addBlock(), *stop = addBlock(),
        *goOn = addBlock();
  auto getField = [&](ContextField field) {
    return builder.buildFieldAddress(poll.getArgument(0), field);
  };
  auto share = [&](auto access) {
    access.setOrdering(LLVM::AtomicOrdering::monotonic);
    access.setAlignment(sizeof(uint64_t));
    return access;
  };

  builder.setInsertionPointToStart(start);
  Value callback = LLVM::LoadOp::create(builder, pointer,
                                        getField(ContextField::IsCancelled));
  Value message = LLVM::AddressOfOp::create(builder, text);
  Value failure = getField(ContextField::Failure);
  LLVM::CondBrOp::create(builder, builder.buildIsGiven(callback), recall, goOn);

  builder.setInsertionPointToStart(recall);
  Value recorded = share(LLVM::LoadOp::create(builder, pointer, failure));
  LLVM::CondBrOp::create(
      builder,
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, recorded, message),
      stop, ask);

  builder.setInsertionPointToStart(ask);
  Value data = LLVM::LoadOp::create(builder, pointer,
                                    getField(ContextField::CancelData));
  Value answer =
      LLVM::CallOp::create(
          builder, LLVM::LLVMFunctionType::get(builder.getI32Type(), pointer),
          ValueRange{callback, data})
          .getResult();
  LLVM::CondBrOp::create(builder,
                         LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne,
                                              answer,
                                              builder.buildInteger(0, 32)),
                         stop, goOn);

  builder.setInsertionPointToStart(stop);
  share(LLVM::StoreOp::create(builder, message, failure));
  LLVM::ReturnOp::create(builder, builder.buildInteger(1, 1));
  builder.setInsertionPointToStart(goOn);
  LLVM::ReturnOp::create(builder, builder.buildInteger(0, 1));
  return poll;
}

void Polls::lower(PointerBuilder &builder, Value context,
                  function_ref<void()> leave) {
  if (marks.empty())
    return;
  OpBuilder::InsertionGuard guard(builder);
  auto function = marks.front()->getParentOfType<LLVM::LLVMFuncOp>();
  LLVM::LLVMFuncOp poll =
      getOrDefinePoll(builder, function->getParentOfType<ModuleOp>());
  builder.moveTo(marks.front());
  Value fuel = builder.buildStackSlot(builder.getI64Type());
  builder.setInsertionPointAfterValue(fuel);
  LLVM::StoreOp::create(builder, builder.buildInteger(kFirstFuel), fuel);
  Block *cancelled = builder.createBlock(&function.getBody(), function.end());
  leave();

  for (LLVM::CallOp mark : llvm::reverse(marks)) {
    builder.moveTo(mark);
    Value left = LLVM::SubOp::create(
        builder, LLVM::LoadOp::create(builder, builder.getI64Type(), fuel),
        builder.pass(mark.getOperand(0)));
    LLVM::StoreOp::create(builder, left, fuel);
    Value isEmpty = LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::slt,
                                         left, builder.buildInteger(0));
    Block *before = mark->getBlock(), *after = before->splitBlock(mark);
    mark.erase();

    Block *refuel = builder.createBlock(cancelled);
    // Less than a full payment, which must always run it out.
    LLVM::StoreOp::create(builder, builder.buildInteger(kFullFuel - 1), fuel);
    cf::CondBranchOp::create(
        builder, LLVM::CallOp::create(builder, poll, context).getResult(),
        cancelled, after);
    builder.setInsertionPointToEnd(before);
    cf::CondBranchOp::create(builder, isEmpty, refuel, after);
  }
}
