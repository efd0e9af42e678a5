//===- Checks.h - What can be bufferized ------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_CHECKS_H
#define EXG_TRANSFORMS_BUFFERIZE_CHECKS_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// Whether `function` has a body with tensors outside kernels.
bool needsBufferization(FunctionOpInterface function);

/// Reports the first op that cannot be bufferized, if there is one.
LogicalResult checkBufferizable(const FunctionOrder &functions);

/// Whether `function` is a graph with tensors or buffers of open shape.
bool isOpenGraph(FunctionOpInterface function);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_CHECKS_H
