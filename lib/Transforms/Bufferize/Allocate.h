//===- Allocate.h - Allocating a buffer of any type -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_ALLOCATE_H
#define EXG_TRANSFORMS_BUFFERIZE_ALLOCATE_H

#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// An alignment of zero asks for none.
Value buildAlloc(OpBuilder &builder, Location loc, MemRefType type,
                 ValueRange sizes, uint64_t alignment);

/// Whether `buildAllocLike` can lay out a buffer of `type`.
bool canAllocate(BaseMemRefType type);

/// Returns a new buffer of `type` with the sizes of `like`. Unless `type` is
/// dense and ranked, it is a view of an allocation that is.
Value buildAllocLike(OpBuilder &builder, Location loc, Value like,
                     BaseMemRefType type, uint64_t alignment);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_ALLOCATE_H
