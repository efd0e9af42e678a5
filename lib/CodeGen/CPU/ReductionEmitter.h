//===- ReductionEmitter.h - The reduction loops of one tile -----*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_REDUCTIONEMITTER_H
#define EXG_CODEGEN_CPU_REDUCTIONEMITTER_H

#include "CodeGen/CPU/TileBuilder.h"
#include "CodeGen/Elements/ElementEmitter.h"

namespace mlir::exg {

/// Emits the kernel's reduction with its accumulators in registers. Returns its
/// results for one part of `tile` after the other.
SmallVector<Value> emitReduction(const TileBuilder &tiles,
                                 const KernelBindings &bindings,
                                 const Tile &tile);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_REDUCTIONEMITTER_H
