//===- MoveToSpace.h - Giving an allocation a memory space ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_MOVETOSPACE_H
#define EXG_TRANSFORMS_PLAN_MOVETOSPACE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

/// Moves `alloc` and its views to `space`. An op whose types depend on those of
/// others, such as a call or a loop, gets a `memref.memory_space_cast` back.
void moveAllocation(memref::AllocOp alloc, Attribute space);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_MOVETOSPACE_H
