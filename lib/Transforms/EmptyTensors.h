//===- EmptyTensors.h - Work on tensors without elements --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EMPTYTENSORS_H
#define EXG_TRANSFORMS_EMPTYTENSORS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds patterns that remove work on tensors without elements. Upstream's
/// verifier refuses most slices of them.
void populateEmptyTensorRemoval(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EMPTYTENSORS_H
