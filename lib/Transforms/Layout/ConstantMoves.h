//===- ConstantMoves.h - Rearranging constants at compile time --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_CONSTANTMOVES_H
#define EXG_TRANSFORMS_LAYOUT_CONSTANTMOVES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// If `op` is a reshape, transpose or pack that can be folded, returns the
/// operand that it rearranges.
OpOperand *getMovedOperand(Operation *op);

/// The same, or the bytes that `op` sums.
OpOperand *getFoldableOperand(Operation *op);

/// Adds the pattern that applies such an op to a constant.
void populateConstantMoveFolding(RewritePatternSet &patterns);

/// Returns a box of `value`, which must have its bytes.
ElementsAttr sliceConstant(ElementsAttr value, ArrayRef<int64_t> offsets,
                           ArrayRef<int64_t> sizes);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CONSTANTMOVES_H
