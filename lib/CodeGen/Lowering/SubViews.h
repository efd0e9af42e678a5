//===- SubViews.h - Subviews that upstream can lower ------------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_SUBVIEWS_H
#define EXG_CODEGEN_LOWERING_SUBVIEWS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Rewrites each subview in `root` that drops some dimensions of one element
/// and keeps others. Upstream guesses which are which from the strides of the
/// source, and can crash if the subview has steps.
/// It does the same for reshapes with open sizes or strides.
void spellOutViews(Operation *root);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_SUBVIEWS_H
