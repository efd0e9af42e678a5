//===- Cycles.cpp - Loops, also of blocks that jump -----------------------===//

#include "Analysis/Cycles.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::exg;

void Cycles::analyze(Region &region) const {
  DenseMap<Block *, size_t> positions;
  for (auto [position, block] : llvm::enumerate(region)) {
    positions[&block] = position;
    facts[&block] = {&block, /*isInCycle=*/false};
  }
  // A component comes after all that it leads to.
  for (auto cycle = llvm::scc_begin(&region.front()); !cycle.isAtEnd();
       ++cycle) {
    Block *earliest = cycle->front();
    for (Block *block : *cycle)
      for (Block *next : block->getSuccessors())
        if (Block *reached = facts.at(next).earliest;
            positions.at(reached) < positions.at(earliest))
          earliest = reached;
    for (Block *block : *cycle)
      facts[block] = {earliest, cycle.hasCycle()};
  }
}

Cycles::Facts Cycles::lookup(Block *block) const {
  if (block->hasNoSuccessors())
    return {block, /*isInCycle=*/false};
  if (!facts.contains(block))
    analyze(*block->getParent());
  return facts.at(block);
}

int64_t Cycles::getLoopDepth(Operation *op) const {
  int64_t depth = 0;
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    depth += isa<LoopLikeOpInterface>(op->getParentOp()) +
             lookup(op->getBlock()).isInCycle;
  return depth;
}
