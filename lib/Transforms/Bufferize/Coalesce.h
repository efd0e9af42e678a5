//===- Coalesce.h - Removing the copies of a draft --------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
#define EXG_TRANSFORMS_BUFFERIZE_COALESCE_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Decides the fate of each copy, and which ops write over their inputs.
void coalesce(Model &model);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
