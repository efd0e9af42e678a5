//===- Approximations.h - exp, tanh, erf, sin and cos in f32 ----*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_APPROXIMATIONS_H
#define EXG_CODEGEN_LOWERING_APPROXIMATIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the patterns that turn these functions into arithmetic that vectorizes.
void populateApproximations(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_APPROXIMATIONS_H
