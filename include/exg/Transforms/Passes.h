//===- Passes.h - The phases between import and lowering --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PASSES_H
#define EXG_TRANSFORMS_PASSES_H

#include "exg/IR/Ops.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::exg {

/// Gives the ops of exg their `SequenceOpInterface`.
void registerSequenceExpansions(DialectRegistry &registry);

/// Gives the structure, state and kernels of exg their
/// `BufferizableOpInterface`, for upstream's One-Shot Bufferize.
void registerBufferizableModels(DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "exg/Transforms/Passes.h.inc"

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PASSES_H
