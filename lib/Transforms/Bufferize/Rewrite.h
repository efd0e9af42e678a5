//===- Rewrite.h - Replacing tensors by buffers -----------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_REWRITE_H
#define EXG_TRANSFORMS_BUFFERIZE_REWRITE_H

#include "Transforms/Bufferize/InPlace.h"

namespace mlir::exg {

/// Carries out `decisions` on every graph and variable of `module`.
LogicalResult rewriteToBuffers(ModuleOp module,
                               const InPlaceDecisions &decisions);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_REWRITE_H
