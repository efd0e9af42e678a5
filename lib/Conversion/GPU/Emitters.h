//===- Emitters.h - Emitting the code of a kernel's threads -----*- C++ -*-===//

#ifndef EXG_CONVERSION_GPU_EMITTERS_H
#define EXG_CONVERSION_GPU_EMITTERS_H

#include "Conversion/Elements/ElementEmitter.h"
#include "Conversion/GPU/BlockBuilder.h"
#include "Conversion/GPU/ProductTiling.h"

namespace mlir::exg {

/// Both compute the results of `bindings` and store them.
void emitItems(BlockBuilder &block, const KernelSpace &space,
               const ItemMapping &mapping, const KernelBindings &bindings);
void emitProduct(BlockBuilder &block, const KernelSpace &space,
                 const Product &product, const ProductTiling &tiling,
                 const KernelBindings &bindings);

} // namespace mlir::exg

#endif // EXG_CONVERSION_GPU_EMITTERS_H
