//===- Shapes.h - The extents of tensors and buffers ------------*- C++ -*-===//
//
// The one place that knows what a `?` stands for. It looks back from a value to
// the op that was given its size, and on through the arithmetic of that size:
//
//   %m = arith.muli %n, %c2
//   %e = tensor.empty(%m)
//   %y = linalg.generic ... outs(%e)       dimension 0 of %y is 2 * n
//
// The branches and loops of exg keep their extents, which `exg-check-extents`
// sees to. Nothing is remembered, so the IR may change between two questions.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_SHAPES_H
#define EXG_ANALYSIS_SHAPES_H

#include "Analysis/Extent.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::exg {

/// Whether `type` is shaped, and has a `?`.
bool isOpen(Type type);

/// Whether `type` is a buffer with a `?` among its sizes or strides.
bool hasOpenLayout(Type type);

/// The leaves of these can be used wherever the value can.
Extent findExtent(OpFoldResult index);
Extent findExtent(Value shaped, unsigned dim);
Extents findShape(Value shaped);

/// Reads on where `findExtent` would leave a leaf because the extent gets long.
Extent findLongExtent(Value index);

/// Whether `a` and `b` are proved to have one shape.
bool haveSameShape(Value a, Value b);

/// Whether no leaf of `extent` is defined in the regions of `op`.
bool liesOutside(const Extent &extent, Operation *op);

/// Returns the extent of each loop of the linalg op `op`.
Extents findLoopExtents(Operation *op);

/// Puts the operands of a kernel in the place of the arguments of its body.
Extent seeFromOutside(const Extent &extent);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_SHAPES_H
