//===- Normalize.h - One size and instance for each buffer ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_NORMALIZE_H
#define EXG_TRANSFORMS_PLAN_NORMALIZE_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

bool isParallelLoop(Operation *op);

/// Returns how many instances of `alloc` the parallel loops around it may need
/// at once. No dialect tells which thread runs an iteration, so each gets one,
/// up to a limit.
std::optional<int64_t> countCopies(Operation *alloc);

/// Returns an allocation outside all parallel loops, and those of its
/// `carriers`, that serves for `alloc`. If that is another one, `alloc` becomes
/// a view of it. It is static, unless `mayBeOpen` lets it have a size that is
/// known on entry.
memref::AllocOp normalize(memref::AllocOp alloc, ArrayRef<Value> carriers,
                          bool mayBeOpen);

/// Returns the alignment that `alloc`, which has a bound, is given in an arena.
int64_t getSlotAlignment(memref::AllocOp alloc);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_NORMALIZE_H
