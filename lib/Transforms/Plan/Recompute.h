//===- Recompute.h - Trading time for memory --------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_RECOMPUTE_H
#define EXG_TRANSFORMS_PLAN_RECOMPUTE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Computes tensors again, after the peak, rather than keeping them through it,
/// until the estimated peak of the fused and scheduled `module` has fallen by
/// `bytes` or nothing is left to try. Returns whether anything changed.
bool recompute(ModuleOp module, int64_t bytes);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_RECOMPUTE_H
