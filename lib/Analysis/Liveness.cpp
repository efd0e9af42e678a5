//===- Liveness.cpp - When a buffer holds something -----------------------===//
//
// Ranges are built from the outside in. In the region that holds all accesses,
// a backward search finds the blocks at whose start the allocation is live. In
// each block it lives from the first op that holds an access to the last. If
// either of those is a branch, its arms are treated in the same way:
//
//   write %a        live
//   if {
//     read %a       live
//     ...           dead, so another buffer may have its space
//   } else {
//     ...           dead
//   }
//
//===----------------------------------------------------------------------===//

#include "Analysis/Liveness.h"

#include "Analysis/Structure.h"
#include "exg/IR/Ops.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace mlir;

exg::Liveness::Liveness(Operation *function) {
  function->walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions()) {
      spans[op].begin = steps.size();
      steps.push_back(op);
    }
    spans[op].end = steps.size();
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
}

Region *exg::getScope(const Allocation &allocation) {
  Region *scope = Value(allocation.value).getParentRegion();
  for (Operation *access : allocation.accesses)
    while (!scope->findAncestorOpInRegion(*access))
      scope = scope->getParentRegion();
  return scope;
}

class exg::Liveness::RangeBuilder {
public:
  RangeBuilder(const Liveness &liveness, ArrayRef<Operation *> accesses)
      : liveness(liveness), accesses(accesses) {
    llvm::sort(this->accesses, [&](Operation *a, Operation *b) {
      return liveness.getSpan(a).begin < liveness.getSpan(b).begin;
    });
  }

  void addRegion(Region &region, Block *home);
  SmallVector<LiveRange, 1> ranges;

private:
  void addBlock(Block &block, bool isLiveIn, bool isLiveOut);
  void addOp(Operation *op, bool isLiveIn, bool isLiveOut);
  void add(int64_t begin, int64_t end);

  const Liveness &liveness;
  SmallVector<Operation *> accesses;
};

void exg::Liveness::RangeBuilder::add(int64_t begin, int64_t end) {
  if (!ranges.empty() && ranges.back().end == begin)
    ranges.back().end = end;
  else if (begin < end)
    ranges.push_back({begin, end});
}

void exg::Liveness::RangeBuilder::addOp(Operation *op, bool isLiveIn,
                                        bool isLiveOut) {
  LiveRange span = liveness.getSpan(op);
  if (!isBranch(op) || (isLiveIn && isLiveOut))
    return add(span.begin, span.end);
  add(span.begin, span.begin + isLiveIn);
  for (Region &arm : op->getRegions())
    for (Block &block : arm)
      addBlock(block, isLiveIn, isLiveOut);
}

void exg::Liveness::RangeBuilder::addBlock(Block &block, bool isLiveIn,
                                           bool isLiveOut) {
  int64_t begin = liveness.getSpan(&block.front()).begin;
  int64_t end = liveness.getSpan(&block.back()).end;
  if (isLiveIn && isLiveOut)
    return add(begin, end);
  auto findFrom = [&](int64_t step) {
    return llvm::partition_point(accesses, [&](Operation *op) {
      return liveness.getSpan(op).begin < step;
    });
  };
  ArrayRef<Operation *> inside(findFrom(begin), findFrom(end));
  if (inside.empty())
    return;
  Operation *first = block.findAncestorOpInBlock(*inside.front());
  Operation *last = block.findAncestorOpInBlock(*inside.back());
  if (isLiveIn)
    add(begin, liveness.getSpan(first).begin);
  addOp(first, isLiveIn, isLiveOut || first != last);
  if (first != last) {
    add(liveness.getSpan(first).end, liveness.getSpan(last).begin);
    addOp(last, true, isLiveOut);
  }
  if (isLiveOut)
    add(liveness.getSpan(last).end, end);
}

void exg::Liveness::RangeBuilder::addRegion(Region &region, Block *home) {
  SetVector<Block *> liveIn;
  for (Operation *access : accesses)
    if (Block *block = region.findAncestorOpInRegion(*access)->getBlock();
        block != home)
      liveIn.insert(block);
  for (size_t next = 0; next < liveIn.size(); ++next)
    for (Block *predecessor : liveIn[next]->getPredecessors())
      if (predecessor != home)
        liveIn.insert(predecessor);

  SmallVector<Block *> blocks(liveIn.getArrayRef());
  blocks.push_back(home);
  llvm::sort(blocks, [&](Block *a, Block *b) {
    return liveness.getSpan(&a->front()).begin <
           liveness.getSpan(&b->front()).begin;
  });
  for (Block *block : blocks)
    addBlock(*block, block != home,
             llvm::any_of(block->getSuccessors(),
                          [&](Block *next) { return liveIn.contains(next); }));
}

SmallVector<exg::LiveRange, 1>
exg::Liveness::getRanges(const Allocation &allocation) const {
  Region *scope = getScope(allocation);
  RangeBuilder builder(*this, allocation.accesses);
  builder.addRegion(
      *scope, scope->findAncestorOpInRegion(*allocation.value.getDefiningOp())
                  ->getBlock());
  return builder.ranges;
}

SmallVector<int64_t, 0>
exg::Liveness::getLiveBytes(ArrayRef<Allocation> allocations) const {
  SmallVector<int64_t, 0> bytes(steps.size() + 1);
  for (const Allocation &allocation : allocations) {
    for (LiveRange range : getRanges(allocation)) {
      bytes[range.begin] += allocation.bytes;
      bytes[range.end] -= allocation.bytes;
    }
  }
  bytes.pop_back();
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}
