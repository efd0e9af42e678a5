//===- Blocks.cpp - A normal form for jumps -------------------------------===//

#include "Transforms/Blocks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace mlir::exg;

static void sortBlocks(Region &region) {
  llvm::ReversePostOrderTraversal<Block *> order(&region.front());
  Block *first = *order.begin();
  for (Block *block : order)
    block->moveBefore(&region, region.end());
  // What was not moved cannot be reached.
  for (Block &block : llvm::make_range(region.begin(), first->getIterator()))
    block.dropAllDefinedValueUses();
  while (&region.front() != first) {
    region.front().dropAllUses();
    region.front().erase();
  }
}

void exg::splitEdges(Region &region) {
  if (region.hasOneBlock())
    return;
  sortBlocks(region);
  for (Block *block : llvm::to_vector(llvm::make_pointer_range(region))) {
    auto jump = dyn_cast<BranchOpInterface>(block->back());
    if (!jump || isa<cf::BranchOp>(jump))
      continue;
    for (unsigned position :
         llvm::reverse(llvm::seq(block->getNumSuccessors()))) {
      Block *target = block->getSuccessor(position);
      if (!isJoin(*target))
        continue;
      SuccessorOperands operands = jump.getSuccessorOperands(position);
      OpBuilder builder(jump);
      Block *edge =
          builder.createBlock(&region, std::next(block->getIterator()));
      cf::BranchOp::create(builder, jump.getLoc(), target,
                           operands.getForwardedOperands());
      operands.getMutableForwardedOperands().clear();
      jump->setSuccessor(edge, position);
    }
  }
}

void exg::rejoinEdges(Region &region) {
  for (Block &block : llvm::make_early_inc_range(llvm::drop_begin(region))) {
    auto onward = dyn_cast<cf::BranchOp>(block.front());
    if (!onward || isJoin(block))
      continue;
    BlockOperand &edge = *block.use_begin();
    cast<BranchOpInterface>(edge.getOwner())
        .getSuccessorOperands(edge.getOperandNumber())
        .append(onward.getDestOperands());
    edge.set(onward.getDest());
    block.erase();
  }
}
