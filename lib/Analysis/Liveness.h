//===- Liveness.h - When a buffer holds something ---------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_LIVENESS_H
#define EXG_ANALYSIS_LIVENESS_H

#include "Analysis/Allocations.h"

namespace mlir::exg {

/// The steps [begin, end), counting the ops of a function in textual order.
struct LiveRange {
  int64_t begin = 0;
  int64_t end = 0;
};

/// An allocation lives from its first access to its last. A loop that uses one
/// from outside keeps it alive throughout. The arms of a branch are counted one
/// after the other, and it lives only in the parts of each that need it.
/// Between blocks that jump to each other, it lives wherever an access can
/// still be reached.
class Liveness {
public:
  explicit Liveness(Operation *function);

  ArrayRef<Operation *> getSteps() const { return steps; }
  /// Returns the steps of `op` and its regions.
  LiveRange getSpan(Operation *op) const { return spans.at(op); }

  /// Returns the ranges in order. No alias may carry the allocation around a
  /// loop to where it is made again.
  SmallVector<LiveRange, 1> getRanges(const Allocation &allocation) const;

  /// Returns the bytes that are live at each step.
  SmallVector<int64_t, 0> getLiveBytes(ArrayRef<Allocation> allocations) const;

private:
  class RangeBuilder;

  SmallVector<Operation *, 0> steps;
  DenseMap<Operation *, LiveRange> spans;
};

/// Returns the innermost region that holds `allocation` and all its accesses.
Region *getScope(const Allocation &allocation);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_LIVENESS_H
