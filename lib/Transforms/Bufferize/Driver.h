//===- Driver.h - Bufferizing a module --------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_DRIVER_H
#define EXG_TRANSFORMS_BUFFERIZE_DRIVER_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Sees a function when all is decided, and before it is carried out.
using ModelObserver = function_ref<void(Model &, const DraftNotes &)>;

/// Bufferizes the graphs and functions of `module`, callees first. With
/// `alwaysCopy`, they stay as drafted.
LogicalResult bufferizeModule(ModuleOp module, bool alwaysCopy,
                              ModelObserver observe = nullptr);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_DRIVER_H
