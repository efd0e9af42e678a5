//===- Coalesce.h - Removing the copies of a draft --------------*- C++ -*-===//
//
// To *coalesce* is to free each copy of its work, in the first of these ways
// that is safe:
//
// 1. Merge its two sides into one buffer (Merge.h).
// 2. Let them trade their storage, or the target borrow it (Rebind.h).
// 3. Move it out of its loop, if it keeps only a border (Borders.h).
//
// Also, an elementwise op gets the buffer of an input that dies with it, and an
// op whose destination lies in a donated argument writes there.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
#define EXG_TRANSFORMS_BUFFERIZE_COALESCE_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Decides the fate of each copy, and which ops write over their inputs.
void coalesce(Model &model);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_COALESCE_H
