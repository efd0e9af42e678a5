//===- Timeline.cpp - The order of ops, as numbers ------------------------===//

#include "Transforms/Bufferize/Timeline.h"

using namespace mlir;
using namespace mlir::exg;

/// Leaves room for a billion steps, and for many moves between any two.
static constexpr Time kStride = Time{1} << 32;
static constexpr Time kMovedStride = Time{1} << 12;

Timeline::Timeline(Operation *function, function_ref<bool(Operation *)> isLeaf)
    : function(function) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    Step &step = storage.emplace_back();
    step.op = op;
    step.isLeaf = op != function && (op->getNumRegions() == 0 || isLeaf(op));
    steps[op] = &step;
    return step.isLeaf ? WalkResult::skip() : WalkResult::advance();
  });
  renumber();
}

void Timeline::number(Operation *op, Time &time, Time stride) {
  Step &step = *steps.at(op);
  step.begin = time += stride;
  if (!step.isLeaf) {
    for (Region &region : op->getRegions()) {
      for (Block &block : region) {
        Time begin = time += stride;
        for (Operation &nested : block)
          number(&nested, time, stride);
        blocks[&block] = {begin, time += stride};
      }
    }
  }
  step.end = time;
}

void Timeline::renumber() {
  Time time = 0;
  number(function, time, kStride);
}

Step &Timeline::getStep(Operation *op) const {
  while (!steps.contains(op))
    op = op->getParentOp();
  return *steps.at(op);
}

void Timeline::walk(Step &step, function_ref<void(Step &)> visit) const {
  step.op->walk<WalkOrder::PreOrder>([&](Operation *op) {
    Step &nested = *steps.at(op);
    visit(nested);
    return nested.isLeaf ? WalkResult::skip() : WalkResult::advance();
  });
}

void Timeline::moveBefore(Step &step, Operation *next) {
  step.op->moveBefore(next);
  Operation *previous = step.op->getPrevNode();
  Time time =
      previous ? steps.at(previous)->end : blocks.at(step.op->getBlock()).begin;
  Time count = 1;
  walk(step, [&](Step &nested) {
    ++count;
    if (!nested.isLeaf)
      for (Region &region : nested.op->getRegions())
        count += 2 * region.getBlocks().size();
  });
  Time stride = std::min(kMovedStride, (steps.at(next)->begin - time) / count);
  if (stride == 0)
    return renumber();
  number(step.op, time, stride);
}

void Timeline::erase(Step &step) {
  steps.erase(step.op);
  std::exchange(step.op, nullptr)->erase();
  step.accesses.clear();
}
