//===- Coalesce.h - Merging buffers that need not differ --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
#define EXG_TRANSFORMS_BUFFERIZE_COALESCE_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Removes each copy whose source can be computed in the target instead.
void forwardCopies(GraphOp graph);

/// Lets each kernel write its output over an input that dies with it.
void reuseDyingInputs(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
