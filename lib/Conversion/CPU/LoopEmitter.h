//===- LoopEmitter.h - Emitting the loops of a kernel -----------*- C++ -*-===//

#ifndef EXG_CONVERSION_CPU_LOOPEMITTER_H
#define EXG_CONVERSION_CPU_LOOPEMITTER_H

#include "Conversion/CPU/ElementEmitter.h"
#include "Conversion/CPU/Tiling.h"

namespace mlir::exg {

/// Emits loops that compute `results`, tensors of a body in value form, and
/// store them in the outputs of `bindings`.
void emitLoops(OpBuilder &builder, Location loc, ValueRange results,
               const KernelSpace &space, const Tiling &tiling,
               const KernelBindings &bindings);

} // namespace mlir::exg

#endif // EXG_CONVERSION_CPU_LOOPEMITTER_H
