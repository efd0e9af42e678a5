//===- DepthBlocks.h - A loop for each level of blocks ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_DEPTHBLOCKS_H
#define EXG_TRANSFORMS_LAYOUT_DEPTHBLOCKS_H

#include "Analysis/Contraction.h"

namespace mlir::exg {

/// Splits a loop of `product` that its inputs divide into blocks or pairs.
void splitDepthIntoBlocks(const Contraction &product);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_DEPTHBLOCKS_H
