//===- Views.h - Building views of buffers ----------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_VIEWS_H
#define EXG_TRANSFORMS_BUFFERIZE_VIEWS_H

#include "IR/Values.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::exg {

/// Returns the positions of the tensors among `values`.
llvm::BitVector selectTensors(ValueRange values);

/// Returns the dense buffer type with the shape and elements of `type`, and its
/// memory space if it is a buffer.
BaseMemRefType getDenseBufferType(Type type);

/// Returns `type` with run-time strides and offset, unless it has no rank.
BaseMemRefType getStridedBufferType(BaseMemRefType type);

/// Whether a buffer may have `attribute` as its memory space.
bool isMemorySpace(Attribute attribute);
BaseMemRefType moveToSpace(BaseMemRefType type, Attribute space);

bool isDense(Type type);

/// Whether every buffer of type `from` also has the type `to`, of equal shape.
bool isAlwaysCastable(BaseMemRefType from, BaseMemRefType to);

/// Returns `type`, which is static, with a run-time offset. If it is
/// contiguous, its strides are the dense ones also in dimensions of size one.
MemRefType getOffsetBufferType(Type type);

/// Whether `type` is static and lists consecutive elements in order.
bool isContiguous(Type type);

/// Whether the view op `view` works on a source of any strided layout.
bool acceptsAnyLayout(Operation *view);

/// Returns the type of the view op `view` if its source had the type `source`,
/// or null if that would be invalid.
BaseMemRefType inferViewType(Operation *view, BaseMemRefType source);

/// Clones `view` onto a source for which `inferViewType` succeeds.
Value cloneView(OpBuilder &builder, Operation *view, Value source);

/// Returns the type of a view that has the elements of `source` in `shape`, or
/// null if the strides do not allow one.
MemRefType inferReshapedType(MemRefType source, ArrayRef<int64_t> shape);
/// Gives `source`, which has the shape of `from`, that of `to`. With
/// `keepsShape`, equal types are known to have equal extents.
Value buildReshape(OpBuilder &builder, Value source, Value from, Value to,
                   bool keepsShape = false);

/// Casts `source` to `type`, which must describe the same elements.
Value buildCast(OpBuilder &builder, Value source, Type type);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_VIEWS_H
