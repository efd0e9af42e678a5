//===- Patterns.h - The rewrites of the Simplify phase ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SIMPLIFY_PATTERNS_H
#define EXG_TRANSFORMS_SIMPLIFY_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the canonicalization patterns of all loaded dialects that are sound.
void populateCanonicalizations(RewritePatternSet &patterns);

/// Replaces those of upstream's `patterns` that may change which dimensions a
/// slice drops.
void correctSliceFolders(RewritePatternSet &patterns);

/// Adds patterns that turn counters and conditions into scalars.
void populateScalarization(RewritePatternSet &patterns);

/// Adds patterns that widen narrow elements only where they are used.
void populateWideningSinking(RewritePatternSet &patterns);

/// Adds those, and patterns that remove needless data movement and work on
/// empty tensors.
void populateTensorSimplifications(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SIMPLIFY_PATTERNS_H
