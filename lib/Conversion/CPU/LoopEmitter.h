//===- LoopEmitter.h - Emitting the loops of a kernel -----------*- C++ -*-===//

#ifndef EXG_CONVERSION_CPU_LOOPEMITTER_H
#define EXG_CONVERSION_CPU_LOOPEMITTER_H

#include "Conversion/CPU/Tiling.h"
#include "Conversion/Elements/ElementEmitter.h"

namespace mlir::exg {

/// Emits loops that compute the results of `bindings` and store them.
void emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
               const Tiling &tiling, const KernelBindings &bindings);

} // namespace mlir::exg

#endif // EXG_CONVERSION_CPU_LOOPEMITTER_H
