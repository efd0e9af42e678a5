//===- ExtentRules.h - What each op asks of its extents ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_EXTENTRULES_H
#define EXG_TRANSFORMS_EXPAND_EXTENTRULES_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Puts an `exg.admit` ahead of `op` for each rule on its open extents that
/// cannot be proved. With static shapes, those are the rules of its verifier.
void admitExtentsOf(Operation *op);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_EXTENTRULES_H
