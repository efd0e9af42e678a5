//===- ConstantSums.h - Summing constant bytes at compile time --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_CONSTANTSUMS_H
#define EXG_TRANSFORMS_LAYOUT_CONSTANTSUMS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// If `op` sums bytes along some of their dimensions and can be folded, returns
/// the operand that holds them.
OpOperand *getSummedOperand(Operation *op);

/// Returns the result of the owner of such an operand, which is `value`.
ElementsAttr foldSums(OpOperand &bytes, ElementsAttr value);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CONSTANTSUMS_H
