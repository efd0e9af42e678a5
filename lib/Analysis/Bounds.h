//===- Bounds.h - Upper bounds on sizes and trip counts ---------*- C++ -*-===//

#ifndef EXG_ANALYSIS_BOUNDS_H
#define EXG_ANALYSIS_BOUNDS_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::exg {

/// Returns a constant that the index `size` is proved not to exceed.
std::optional<int64_t> findUpperBound(OpFoldResult size);

/// Returns the most bytes that the tensor, allocation or slot `value` takes.
std::optional<int64_t> findMostBytes(Value value);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BOUNDS_H
