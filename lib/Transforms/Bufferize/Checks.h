//===- Checks.h - What can be bufferized ------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_CHECKS_H
#define EXG_TRANSFORMS_BUFFERIZE_CHECKS_H

#include "Analysis/Calls.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {

/// Whether `function` has a body with tensors outside kernels.
bool needsBufferization(FunctionOpInterface function);

/// Reports the first op that cannot be bufferized, if there is one.
LogicalResult checkBufferizable(ModuleOp module, const FunctionOrder &functions,
                                const BufferizePassOptions &options);

/// Whether the regions of `op` are beyond the draft, and keep their tensors.
bool hasOpaqueRegions(Operation *op);

/// Whether neither the draft nor an interface has a rule for `op`.
bool lacksBufferForm(Operation *op);

/// Whether `function` is a graph with tensors or buffers of open shape.
bool isOpenGraph(FunctionOpInterface function);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_CHECKS_H
