//===- Bounds.h - The values that an integer may take -----------*- C++ -*-===//
//
// The one analysis of ranges. Guards ask it which indices need no check, the
// planner how large an allocation may be, and lowering how long a loop may run.
//
// It looks back from a value through arithmetic and the counters of loops, by
// upstream's rules for each op, so it holds whatever wraps on the way.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_BOUNDS_H
#define EXG_ANALYSIS_BOUNDS_H

#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::exg {

/// Returns the values that the integer or index `number` may take.
ConstantIntRanges findRange(OpFoldResult number);

/// Returns the largest magnitude that the signed `number` may have.
uint64_t findMostMagnitude(Value number);

/// Returns the range of the one result of the integer arithmetic `op`, given
/// those of its operands.
ConstantIntRanges inferRange(Operation *op,
                             ArrayRef<ConstantIntRanges> operands);

/// Returns a constant that the index `size` is proved not to exceed. This also
/// follows relations between values, by upstream's value bounds.
std::optional<int64_t> findUpperBound(OpFoldResult size);

/// Returns the most bytes that the tensor, allocation or slot `value` takes.
std::optional<int64_t> findMostBytes(Value value);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BOUNDS_H
