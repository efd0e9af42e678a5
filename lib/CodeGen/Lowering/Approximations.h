//===- Approximations.h - Math functions as arithmetic ----------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_APPROXIMATIONS_H
#define EXG_CODEGEN_LOWERING_APPROXIMATIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the patterns that turn the functions of Functions.h into arithmetic
/// that vectorizes. Narrower floats are computed in `f32`.
void populateApproximations(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_APPROXIMATIONS_H
