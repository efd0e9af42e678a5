//===- LiftRequirements.h - Checking ahead of a computation -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H
#define EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Whether `op` lies among the structure of a graph, or can be brought there.
bool canLift(RequireOp op);

/// Brings every requirement among the structure, so that kernels stay pure.
LogicalResult liftRequirements(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_LIFTREQUIREMENTS_H
