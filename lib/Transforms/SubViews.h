//===- SubViews.h - Subviews that upstream can lower ------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SUBVIEWS_H
#define EXG_TRANSFORMS_SUBVIEWS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Rewrites each subview in `root` that drops some dimensions of one element
/// and keeps others. Upstream guesses which are which from the strides of the
/// source, and can crash if the subview has steps.
/// It does the same for reshapes with open sizes or strides.
void spellOutViews(Operation *root);

/// Rewrites only those that upstream would crash on, since what replaces them
/// tells other passes less.
void spellOutUnlowerableViews(Operation *root);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SUBVIEWS_H
