//===- Driver.h - Bufferizing a module --------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_DRIVER_H
#define EXG_TRANSFORMS_BUFFERIZE_DRIVER_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Sees a function when all is decided, and before it is carried out.
using ModelObserver = function_ref<void(Model &)>;

/// Bufferizes the graphs and functions of `module`, callees first.
LogicalResult bufferizeModule(ModuleOp module,
                              const BufferizePassOptions &options,
                              ModelObserver observe = nullptr);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_DRIVER_H
