//===- Panels.h - Weights in the order that products read them --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_PANELS_H
#define EXG_TRANSFORMS_LAYOUT_PANELS_H

#include "Analysis/Calls.h"
#include "Transforms/Layout/ScratchBudget.h"

namespace mlir::exg {

/// Puts a `linalg.pack` before the weights of each contraction that gains by
/// it.
void packWeights(ModuleOp module, const Calls &calls, ScratchBudget &budget);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_PANELS_H
