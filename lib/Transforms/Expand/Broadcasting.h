//===- Broadcasting.h - NumPy's broadcasting, with open extents -*- C++ -*-===//
//
// An operand is read at index zero where its extent is one. For an open extent
// that shows only in a call. Unless it is proved equal to that of the result,
// the operand is therefore gathered, at `min(index, extent - 1)`.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_BROADCASTING_H
#define EXG_TRANSFORMS_EXPAND_BROADCASTING_H

#include "Transforms/Expand/SequenceBuilder.h"

namespace mlir::exg {

/// Returns the shape that `a` and `b` broadcast to, if they do.
Extents broadcastExtents(ArrayRef<Extent> a, ArrayRef<Extent> b);

/// Reads `input` as if it had the shape `target`, whose dimensions `indices`
/// index. The call is refused unless it broadcasts to that.
IndexedTensor readBroadcast(ImplicitLocOpBuilder &builder, Value input,
                            ArrayRef<Extent> target,
                            ArrayRef<AffineExpr> indices);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_BROADCASTING_H
