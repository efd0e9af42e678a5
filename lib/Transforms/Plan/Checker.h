//===- Checker.h - Verifying a memory plan ----------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_CHECKER_H
#define EXG_TRANSFORMS_PLAN_CHECKER_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// The moment at which most bytes are live in a graph and its callees.
struct Peak {
  int64_t bytes = 0;
  Operation *op = nullptr;
};

/// Checks the plan of every graph, and returns their peaks.
FailureOr<DenseMap<Operation *, Peak>> checkPlan(const Calls &calls);

/// Returns the size of the arena of `graph`, which is zero if it has none.
int64_t getArenaBytes(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_CHECKER_H
