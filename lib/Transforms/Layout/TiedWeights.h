//===- TiedWeights.h - One copy of weights with several uses ----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_TIEDWEIGHTS_H
#define EXG_TRANSFORMS_LAYOUT_TIEDWEIGHTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Makes the gathers from a constant read it in the order in which its other
/// users do, so that it is stored once.
void tieWeights(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_TIEDWEIGHTS_H
