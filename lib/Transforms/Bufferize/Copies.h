//===- Copies.h - Building allocations and copies ---------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_COPIES_H
#define EXG_TRANSFORMS_BUFFERIZE_COPIES_H

#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// Returns the dense buffer type with the shape and elements of `type`.
MemRefType getDenseBufferType(Type type);

Value buildAllocation(OpBuilder &builder, Location loc, Type like);

/// Copies `source` to `target`, unless that would change nothing.
void buildCopy(OpBuilder &builder, Location loc, Value source, Value target,
               StringRef reason);

/// Returns a new dense buffer with the contents of `source`.
Value buildClone(OpBuilder &builder, Location loc, Value source,
                 StringRef reason);

struct BufferMove {
  Value source;
  Value target;
};

/// Builds copies that act as if all sources were read before any target is
/// written. A cycle is broken with a temporary.
void buildParallelMove(OpBuilder &builder, Location loc,
                       SmallVector<BufferMove> moves, StringRef reason);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_COPIES_H
