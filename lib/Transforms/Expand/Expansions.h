//===- Expansions.h - The sequences of high-level ops -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_EXPANSIONS_H
#define EXG_TRANSFORMS_EXPAND_EXPANSIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the expansions of gathers, scatters and slices with run-time strides.
void populateIndexingExpansions(RewritePatternSet &patterns);

/// Adds the expansions of the tensor, linalg, arith and math dialects.
void populateUpstreamExpansions(RewritePatternSet &patterns);

/// Adds the expansion of `linalg.pack` alone.
void populatePackExpansion(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_EXPANSIONS_H
