//===- Ordering.h - Ordering steps for low peak memory ----------*- C++ -*-===//

#ifndef EXG_PLANNING_ORDERING_H
#define EXG_PLANNING_ORDERING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::exg::planning {

using Order = llvm::SmallVector<unsigned, 0>;

/// Steps in a valid order. A buffer lives from the first step that uses it to
/// the last, and the last step stays last.
struct OrderingProblem {
  struct Step {
    /// The earlier steps that must run first.
    llvm::SmallVector<unsigned, 2> predecessors;
    /// The buffers that it reads or writes, each once.
    llvm::SmallVector<unsigned, 2> buffers = {};
    /// What it needs besides, while it runs.
    int64_t scratch = 0;
    /// The predecessors that should run just before it, if that costs no
    /// memory.
    llvm::SmallVector<unsigned, 0> tied = {};
  };

  llvm::SmallVector<Step, 0> steps;
  llvm::SmallVector<int64_t, 0> sizes;
};

/// Returns the most bytes live at once if the steps run in `order`.
int64_t getPeakBytes(const OrderingProblem &problem,
                     llvm::ArrayRef<unsigned> order);

/// Returns the order with the lowest peak, or the best found within `budget`,
/// which counts steps as for packing. It differs from the given one only to
/// lower the peak, or to bring tied steps together.
Order findOrder(const OrderingProblem &problem, int64_t budget = 100'000'000);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_ORDERING_H
