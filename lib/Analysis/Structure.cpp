//===- Structure.cpp - Branches and loops of exg and scf ------------------===//

#include "Analysis/Structure.h"

#include "IR/Carries.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

bool exg::isBranch(Operation *op) {
  return isa<IfOp, scf::IfOp, scf::IndexSwitchOp>(op);
}

bool exg::isStructured(Operation *op) {
  return isBranch(op) || isLoop(op) || isa<scf::ForOp, scf::WhileOp>(op);
}

Operation *exg::findUnknownJump(Operation *function) {
  Operation *unknown = nullptr;
  function->walk([&](Operation *op) {
    if (!op->hasSuccessors() ||
        (op->getParentOp() != function && !hasChannels(op->getParentOp())))
      return;
    auto jump = dyn_cast<BranchOpInterface>(op);
    for (unsigned next : llvm::seq(op->getNumSuccessors()))
      if (!jump ||
          jump.getSuccessorOperands(next).getProducedOperandCount() != 0)
        unknown = op;
  });
  return unknown;
}

bool exg::hasChannels(Operation *op) {
  return isStructured(op) || isa<scf::ExecuteRegionOp>(op);
}

SmallVector<Region *, 2> exg::getNextRegions(Operation *op, Region *from) {
  if (isa<scf::ExecuteRegionOp>(op))
    return {from ? nullptr : &op->getRegion(0)};
  if (isBranch(op) && from)
    return {nullptr};
  // A while loop goes on, or leaves, only from its first region.
  if (hasCarries(op) && op->getNumRegions() == 2) {
    if (from == &op->getRegion(0))
      return {&op->getRegion(1), nullptr};
    return {&op->getRegion(0)};
  }
  SmallVector<Region *, 2> next;
  for (Region &region : op->getRegions())
    next.push_back(region.empty() ? nullptr : &region);
  if (!isBranch(op))
    next.push_back(nullptr);
  return next;
}

static SmallVector<exg::Channel> getBlockChannels(scf::ExecuteRegionOp op) {
  SmallVector<exg::Channel> channels;
  DenseMap<Value, size_t> positions;
  auto addTargets = [&](ValueRange targets) {
    for (Value target : targets) {
      positions[target] = channels.size();
      channels.push_back({{}, {target}});
    }
  };
  for (Block &block : op.getRegion())
    addTargets(block.getArguments());
  addTargets(op.getResults());

  for (Block &block : op.getRegion()) {
    auto jump = dyn_cast<BranchOpInterface>(block.back());
    for (OpOperand &source : block.back().getOpOperands()) {
      unsigned position = source.getOperandNumber();
      if (isa<scf::YieldOp>(block.back()))
        channels[positions.at(op.getResult(position))].sources.push_back(
            &source);
      else if (auto target = jump ? jump.getSuccessorBlockArgument(position)
                                  : std::nullopt)
        channels[positions.at(*target)].sources.push_back(&source);
    }
  }
  return channels;
}

SmallVector<exg::Channel> exg::getChannels(Operation *op) {
  if (auto blocks = dyn_cast<scf::ExecuteRegionOp>(op))
    return getBlockChannels(blocks);
  SmallVector<Channel> channels;
  // Each list of values ends in those that pass through the channels.
  auto addChannels = [&](unsigned count, ArrayRef<Operation *> senders,
                         ArrayRef<ValueRange> receivers) {
    for (unsigned position : llvm::seq(count)) {
      Channel &channel = channels.emplace_back();
      for (Operation *sender : senders)
        channel.sources.push_back(
            &sender->getOpOperands().take_back(count)[position]);
      for (ValueRange values : receivers)
        channel.targets.push_back(values.take_back(count)[position]);
    }
  };
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    addChannels(op->getNumOperands(), {op, loop.getYieldOp()},
                {loop.getBeforeArguments()});
    addChannels(op->getNumResults(), {loop.getConditionOp()},
                {loop.getAfterArguments(), op->getResults()});
    return channels;
  }
  SmallVector<Operation *> senders;
  SmallVector<ValueRange> receivers;
  if (!isBranch(op))
    senders.push_back(op);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    senders.push_back(region.front().getTerminator());
    if (!isBranch(op))
      receivers.push_back(region.getArguments());
  }
  receivers.push_back(op->getResults());
  addChannels(op->getNumResults(), senders, receivers);
  return channels;
}

static Block *getOuterBlock(Block *block) {
  return block->getParentOp()->getBlock();
}

bool exg::isBarrier(Operation *op) { return isa<AdmitOp, ExtentOp>(op); }

bool exg::holdsBarrier(Operation *op) {
  return llvm::any_of(op->getRegions(), [](Region &region) {
    return llvm::any_of(llvm::make_pointer_range(region.getOps()), isBarrier);
  });
}

int64_t exg::getRegionDepth(Operation *op) {
  int64_t depth = 0;
  while ((op = op->getParentOp()) && !isa<FunctionOpInterface>(op))
    ++depth;
  return depth;
}

bool exg::isWithin(Block *inner, Block *outer) {
  return inner == outer || outer->findAncestorOpInBlock(*inner->getParentOp());
}

Block *exg::getCommonBlock(Block *a, Block *b) {
  while (!isWithin(b, a))
    a = getOuterBlock(a);
  return a;
}

bool exg::isStructuredWithin(Block *inner, Block *outer) {
  for (; inner != outer; inner = getOuterBlock(inner))
    if (!hasChannels(inner->getParentOp()))
      return false;
  return true;
}

LogicalResult
exg::checkOutsideKernels(Operation *root,
                         function_ref<LogicalResult(Operation *)> visit) {
  WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (failed(visit(op)))
      return WalkResult::interrupt();
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

void exg::visitOutsideKernels(Operation *root,
                              function_ref<void(Operation *)> visit) {
  (void)checkOutsideKernels(root, [&](Operation *op) {
    visit(op);
    return success();
  });
}
