//===- AffineValues.h - Affine expressions on integers ----------*- C++ -*-===//

#ifndef EXG_IR_AFFINEVALUES_H
#define EXG_IR_AFFINEVALUES_H

#include "mlir/IR/AffineExpr.h"

namespace mlir::exg {

/// Evaluates `expr` for the dimensions, and then the symbols, in `values`.
/// `AffineMap::compose` would leave each value in the context for good.
int64_t evaluate(AffineExpr expr, ArrayRef<int64_t> values, unsigned numDims);

} // namespace mlir::exg

#endif // EXG_IR_AFFINEVALUES_H
