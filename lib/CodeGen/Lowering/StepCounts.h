//===- StepCounts.h - Roughly how long an op may run ------------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_STEPCOUNTS_H
#define EXG_CODEGEN_LOWERING_STEPCOUNTS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// What a call counts, by the name of the graph.
using CalleeSteps = DenseMap<StringAttr, uint64_t>;

/// Counts *steps*: the scalar or vector ops that an op on buffers runs at most.
class StepCounts {
public:
  static constexpr uint64_t kUnbounded = UINT64_MAX;

  /// A call of a graph that `callees` lacks is unbounded.
  explicit StepCounts(const CalleeSteps &callees) : callees(callees) {}

  uint64_t count(Operation *op);
  /// Counts one run of each region of `op`.
  uint64_t countOneTrip(Operation *op);

private:
  const CalleeSteps &callees;
  DenseMap<Operation *, uint64_t> trips;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_STEPCOUNTS_H
