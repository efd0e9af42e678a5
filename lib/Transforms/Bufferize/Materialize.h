//===- Materialize.h - Carrying out what a model holds ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_MATERIALIZE_H
#define EXG_TRANSFORMS_BUFFERIZE_MATERIALIZE_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Puts the allocations and views of `model` back into its function, and gives
/// each copy its final form. The model is of no use afterwards, but dead ops
/// may only be erased once it is gone.
void materialize(Model &model);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_MATERIALIZE_H
