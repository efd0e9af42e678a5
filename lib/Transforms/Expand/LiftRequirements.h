//===- LiftRequirements.h - Checking ahead of a computation -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H
#define EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Reports a requirement in a region that it cannot be lifted out of.
LogicalResult checkLiftable(ModuleOp module);

/// Moves the requirements in generics and kernels ahead of them. Any that lies
/// in another kind of region stays.
LogicalResult liftRequirements(ModuleOp module);

/// Gives up a kernel that was written by hand, since a check must go into it.
/// Fusion will form another.
LogicalResult dissolve(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H
