//===- Ordering.h - Ordering steps for low peak memory ----------*- C++ -*-===//

#ifndef EXG_PLANNING_ORDERING_H
#define EXG_PLANNING_ORDERING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::exg::planning {

/// A step of a program. It refers to earlier steps by their position.
struct Step {
  /// What the step allocates. It lives until its last reader has run.
  int64_t bytes = 0;
  /// The steps that must run first.
  llvm::SmallVector<unsigned> predecessors;
  /// The steps whose memory it reads, each a predecessor, direct or not.
  llvm::SmallVector<unsigned> reads;
  /// The predecessors that should run just before it, if that costs no memory.
  llvm::SmallVector<unsigned> tied;
};

/// Returns the most bytes live at once if the steps run in `order`.
int64_t getPeakBytes(llvm::ArrayRef<Step> steps,
                     llvm::ArrayRef<unsigned> order);

/// Returns a valid order that ends in the last step. It differs from the given
/// one only to lower the peak, or to bring tied steps together.
llvm::SmallVector<unsigned> findOrder(llvm::ArrayRef<Step> steps);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_ORDERING_H
