//===- DeadOps.h - Removing unused ops --------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_DEADOPS_H
#define EXG_TRANSFORMS_DEADOPS_H

#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::exg {

/// Erases the ops inside `root` that have neither uses nor effects. Unlike the
/// greedy driver, it folds and moves nothing.
inline void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_DEADOPS_H
