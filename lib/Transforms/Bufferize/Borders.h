//===- Borders.h - Copying the border of a stencil once ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_BORDERS_H
#define EXG_TRANSFORMS_BUFFERIZE_BORDERS_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// A stencil alternates between two buffers, and `copy` carries over what lies
/// around the part that it updates. If nothing in a loop changes that border,
/// it is enough to copy it once before. Nothing may be decided afterwards.
void hoistBorderCopy(Model &model, Copy &copy);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_BORDERS_H
