//===- LoopEmitter.h - Emitting the loops of a kernel -----------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_LOOPEMITTER_H
#define EXG_CODEGEN_CPU_LOOPEMITTER_H

#include "CodeGen/CPU/Tiling.h"
#include "CodeGen/Elements/ElementEmitter.h"

namespace mlir::exg {

/// Emits loops that compute the results of `bindings` and store them.
/// `tasks` is the number of `tiling`.
void emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
               const Tiling &tiling, const KernelBindings &bindings,
               OpFoldResult tasks);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_LOOPEMITTER_H
