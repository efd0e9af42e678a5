//===- DotEmitter.h - A tile on the dot instructions ------------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_DOTEMITTER_H
#define EXG_CODEGEN_CPU_DOTEMITTER_H

#include "CodeGen/CPU/TileBuilder.h"
#include "CodeGen/Elements/ElementEmitter.h"

namespace mlir::exg {

/// Adds the terms of the tiling's dot product to `sums`, of which `tile` has
/// one for each part. Each part has a power of two of lanes, and no mask.
SmallVector<Value> emitDots(const TileBuilder &tiles,
                            const KernelBindings &bindings, const Tile &tile,
                            ValueRange sums);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_DOTEMITTER_H
