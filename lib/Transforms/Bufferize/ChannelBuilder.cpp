//===- ChannelBuilder.cpp - Threading values through an op ----------------===//

#include "Transforms/Bufferize/ChannelBuilder.h"

#include "Analysis/Structure.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> ChannelBuilder::enter(Region &region) {
  // Only an `scf.if` can lack a block.
  if (region.empty()) {
    OpBuilder builder(op);
    scf::IfOp::ensureTerminator(region, builder, op->getLoc());
  }
  SmallVector<Value> &values = entered.emplace_back(initial);
  if (!isBranch(op))
    for (Value &value : values)
      value = region.addArgument(value.getType(), op->getLoc());
  return values;
}

void ChannelBuilder::leave(Region &region, ValueRange values) {
  left.emplace_back(values);
  Operation *terminator = region.front().getTerminator();
  terminator->insertOperands(terminator->getNumOperands(), values);
}

SmallVector<Value> ChannelBuilder::finish(RewriterBase &rewriter) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  SmallVector<Value> after = initial;
  llvm::BitVector unchanged(initial.size(), true);
  for (auto [start, end] : llvm::zip_equal(entered, left))
    for (size_t position : llvm::seq(initial.size()))
      if (!llvm::is_contained({start[position], initial[position]},
                              end[position]))
        unchanged.reset(position);

  SmallVector<unsigned> dropped(unchanged.set_bits());
  for (auto [region, start] : llvm::zip_equal(op->getRegions(), entered)) {
    Operation *terminator = region.front().getTerminator();
    unsigned first = terminator->getNumOperands() - initial.size();
    for (unsigned position : llvm::reverse(dropped)) {
      terminator->eraseOperand(first + position);
      if (isBranch(op))
        continue;
      start[position].replaceAllUsesWith(initial[position]);
      region.eraseArgument(cast<BlockArgument>(start[position]).getArgNumber());
    }
    state.addRegion()->takeBody(region);
  }

  llvm::BitVector changed = unchanged.flip();
  for (unsigned position : changed.set_bits()) {
    state.addTypes(initial[position].getType());
    if (!isBranch(op))
      state.addOperands(initial[position]);
  }
  rewriter.setInsertionPoint(op);
  Operation *extended = rewriter.create(state);
  unsigned next = op->getNumResults();
  rewriter.replaceOp(op, extended->getResults().take_front(next));
  for (unsigned position : changed.set_bits())
    after[position] = extended->getResult(next++);
  return after;
}
