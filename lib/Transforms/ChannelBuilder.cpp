//===- ChannelBuilder.cpp - Threading values through an op ----------------===//

#include "Transforms/ChannelBuilder.h"

#include "Analysis/Structure.h"
#include "Transforms/Blocks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

ChannelBuilder::ChannelBuilder(Operation *op, ValueRange initial)
    : op(op), initial(initial), isLoop(hasCarries(op)) {
  OpBuilder builder(op);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    scf::IfOp::ensureTerminator(branch.getElseRegion(), builder, op->getLoc());
}

SmallVector<Value> ChannelBuilder::enter(Block &block) {
  if (!isLoop && !isJoin(block))
    return block.isEntryBlock() ? initial
                                : passed.at(block.getSinglePredecessor());
  return llvm::map_to_vector(initial, [&](Value value) -> Value {
    return block.addArgument(value.getType(), op->getLoc());
  });
}

void ChannelBuilder::leave(Block &block, ValueRange values) {
  Operation *terminator = block.getTerminator();
  bool isExit = isa<RegionBranchTerminatorOpInterface>(terminator);
  if (isExit)
    exits.push_back(terminator);
  else
    passed[&block] = values;
  if (isExit || llvm::any_of(block.getSuccessors(),
                             [](Block *next) { return isJoin(*next); }))
    terminator->insertOperands(terminator->getNumOperands(), values);
}

llvm::BitVector ChannelBuilder::findChanged() {
  size_t count = initial.size();
  llvm::BitVector changed(count);
  for (Operation *exit : exits) {
    ValueRange start =
        isLoop ? ValueRange(exit->getBlock()->getArguments().take_back(count))
               : ValueRange(initial);
    for (auto [position, end] :
         llvm::enumerate(exit->getOperands().take_back(count)))
      if (end != start[position] && end != initial[position])
        changed.set(position);
  }
  return changed;
}

/// Removes the channel `position`, after which `numKept` others are left.
void ChannelBuilder::drop(unsigned position, unsigned numKept) {
  for (Operation *exit : exits) {
    exit->eraseOperand(exit->getNumOperands() - numKept - 1);
    if (!isLoop)
      continue;
    Block *block = exit->getBlock();
    unsigned argument = block->getNumArguments() - numKept - 1;
    block->getArgument(argument).replaceAllUsesWith(initial[position]);
    block->eraseArgument(argument);
  }
}

SmallVector<Value> ChannelBuilder::finish(RewriterBase &rewriter) {
  llvm::BitVector changed = findChanged();
  unsigned numKept = 0;
  for (unsigned position : llvm::reverse(llvm::seq(changed.size()))) {
    if (changed.test(position))
      ++numKept;
    else
      drop(position, numKept);
  }

  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  for (unsigned position : changed.set_bits()) {
    state.addTypes(initial[position].getType());
    if (isLoop)
      state.addOperands(initial[position]);
  }
  rewriter.setInsertionPoint(op);
  Operation *extended = rewriter.create(state);
  unsigned next = op->getNumResults();
  rewriter.replaceOp(std::exchange(op, extended),
                     extended->getResults().take_front(next));
  SmallVector<Value> after = initial;
  for (unsigned position : changed.set_bits())
    after[position] = extended->getResult(next++);
  return after;
}
