//===- Sigmoids.h - tanh and erf as rational functions ----------*- C++ -*-===//

#ifndef EXG_CONVERSION_LOWERING_SIGMOIDS_H
#define EXG_CONVERSION_LOWERING_SIGMOIDS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the approximations of `math.tanh` and `math.erf` on f32.
void populateSigmoidApproximations(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_CONVERSION_LOWERING_SIGMOIDS_H
