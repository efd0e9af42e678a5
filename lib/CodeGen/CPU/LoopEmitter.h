//===- LoopEmitter.h - Emitting the loops of a kernel -----------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_LOOPEMITTER_H
#define EXG_CODEGEN_CPU_LOOPEMITTER_H

#include "CodeGen/CPU/Tiling.h"
#include "CodeGen/Elements/ElementEmitter.h"

namespace mlir::exg {

/// So many rows from `first` on, which may lie partly or wholly outside those
/// of a kernel.
struct RowRange {
  Value first;
  int64_t count;
};

/// Emits loops that compute the results of `bindings` and store them.
/// `tasks` is the number of `tiling`. With `rows`, only those tiles of the
/// shared axis are computed that start among them.
void emitLoops(OpBuilder &builder, Location loc, const KernelSpace &space,
               const Tiling &tiling, const KernelBindings &bindings,
               OpFoldResult tasks, std::optional<RowRange> rows);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_LOOPEMITTER_H
