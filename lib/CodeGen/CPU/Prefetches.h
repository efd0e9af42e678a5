//===- Prefetches.h - Asking for what a tile will read ----------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_PREFETCHES_H
#define EXG_CODEGEN_CPU_PREFETCHES_H

#include "CodeGen/CPU/TileBuilder.h"
#include "CodeGen/Elements/ElementEmitter.h"

namespace mlir::exg {

/// Fetches what the ops after the reduction of `tile` read.
void emitEarlyFetches(const TileBuilder &tiles, const KernelBindings &bindings,
                      const Tile &tile);

/// Fetches the share of the next panel that falls to `terms` terms of `tile`,
/// if the tiling asks for that.
void emitNextPanelFetch(const TileBuilder &tiles,
                        const KernelBindings &bindings, const Tile &tile,
                        int64_t terms);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_PREFETCHES_H
