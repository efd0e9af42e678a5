//===- Emitters.h - Emitting the code of a kernel's threads -----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_EMITTERS_H
#define EXG_CODEGEN_GPU_EMITTERS_H

#include "CodeGen/Elements/ElementEmitter.h"
#include "CodeGen/GPU/BlockBuilder.h"
#include "CodeGen/GPU/ProductTiling.h"

namespace mlir::exg {

/// Both compute the results of `bindings` and store them.
void emitItems(BlockBuilder &block, const KernelSpace &space,
               const ItemMapping &mapping, const KernelBindings &bindings);
void emitProduct(BlockBuilder &block, const KernelSpace &space,
                 const Product &product, const ProductTiling &tiling,
                 const KernelBindings &bindings);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_EMITTERS_H
