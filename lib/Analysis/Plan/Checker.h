//===- Checker.h - Verifying a memory plan ----------------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_PLAN_CHECKER_H
#define EXG_ANALYSIS_PLAN_CHECKER_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// The moment at which most bytes are live in a function and its callees.
struct Peak {
  int64_t bytes = 0;
  Operation *op = nullptr;
};

/// Checks the plan of every graph and function, and returns their peaks.
FailureOr<DenseMap<Operation *, Peak>> checkPlan(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_CHECKER_H
