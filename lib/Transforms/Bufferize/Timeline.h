//===- Timeline.h - The order of ops, as numbers ----------------*- C++ -*-===//
//
// A *step* is an op with the span of times that it covers. Times follow the
// text of the function, not its execution: a loop's body appears once. They let
// a search ask for the next access to a buffer without walking the ops between.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_TIMELINE_H
#define EXG_TRANSFORMS_BUFFERIZE_TIMELINE_H

#include "Analysis/Cycles.h"

#include <deque>

namespace mlir::exg {

struct Access;

/// Grows with the position in the text of a function. Times are far apart, so
/// that an op can move between two others without renumbering the rest.
using Time = uint64_t;

/// The times from `begin` to `end`, both included.
struct Period {
  Time begin = 0;
  Time end = UINT64_MAX;
};

/// An op, with the period that it and its regions take.
struct Step : Period {
  Operation *op = nullptr;
  /// Whether the ops in its regions count as part of it, not as steps.
  bool isLeaf = false;
  SmallVector<Access *, 2> accesses;
};

class Timeline {
public:
  Timeline(Operation *function, function_ref<bool(Operation *)> isLeaf);

  /// Returns the step that is or holds `op`.
  Step &getStep(Operation *op) const;
  /// Returns the step of `block` that is or holds `op`, which must be within.
  Step &getStepIn(Block *block, Operation *op) const {
    return *steps.at(block->findAncestorOpInBlock(*op));
  }
  Period getPeriod(Block *block) const { return blocks.at(block); }
  const Cycles &getCycles() const { return cycles; }

  /// Visits `step` and the steps in its regions, in order.
  void walk(Step &step, function_ref<void(Step &)> visit) const;

  /// Moves the op of `step` before `next`, in the same block.
  void moveBefore(Step &step, Operation *next);
  void erase(Step &step);

private:
  /// Gives the times after `time`, `stride` apart, to `op` and what it holds.
  void number(Operation *op, Time &time, Time stride);
  void renumber();

  Operation *function;
  std::deque<Step> storage;
  DenseMap<Operation *, Step *> steps;
  DenseMap<Block *, Period> blocks;
  Cycles cycles;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_TIMELINE_H
