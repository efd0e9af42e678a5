//===- Allocations.h - The memory that a function needs ---------*- C++ -*-===//

#ifndef EXG_ANALYSIS_ALLOCATIONS_H
#define EXG_ANALYSIS_ALLOCATIONS_H

#include "Analysis/BufferAliases.h"
#include "Analysis/TensorAliases.h"

namespace mlir::exg {

/// A piece of scratch memory, and the ops that need its contents.
struct Allocation {
  /// An allocation or a slot. Before bufferization, a tensor that will need
  /// one.
  Value value;
  int64_t bytes;
  SmallVector<Operation *> accesses;
};

/// Returns the most bytes of a tensor or buffer or, in a graph and without a
/// bound, those at the typical extents.
std::optional<int64_t> weigh(Value shaped);

/// Returns the allocations and slots that can be weighed.
SmallVector<Allocation, 0> findAllocations(const BufferAliases &aliases);

/// Estimates the allocations of a function on tensors. An update counts as in
/// place, and the results of a graph lie outside.
SmallVector<Allocation, 0> findAllocations(Operation *function,
                                           const TensorAliases &aliases);

/// Returns both kinds.
SmallVector<Allocation, 0> findAllocations(Operation *function);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_ALLOCATIONS_H
