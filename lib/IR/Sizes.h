//===- Sizes.h - How many bytes a value occupies ----------------*- C++ -*-===//
//
// The one place that knows the size of a value. Scheduling, planning and
// lowering all ask here.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_SIZES_H
#define EXG_IR_SIZES_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::exg {

/// No buffer may be larger, so that sums of many sizes cannot overflow.
constexpr int64_t kMaxBufferBytes = int64_t{1} << 40;

/// The alignment of arenas, frames, variables and constants.
constexpr int64_t kStorageAlignment = 64;

/// Whether buffers can hold elements of `type`.
bool isStorableElement(Type type);

/// Returns the type of each part of a complex `element`, or else `element`.
Type getPartType(Type element);

/// Returns the real tensor whose last dimension holds the parts of `complex`.
RankedTensorType getPairsType(Type complex);

/// Takes an integer, an index or a float.
unsigned getBitWidth(Type type);

/// Returns the bytes of one stored element: the next power of two that holds
/// it, so a byte for `i1`.
int64_t getElementBytes(Type type);

/// Whether `type` has a static shape, elements whose parts are storable, and at
/// most `kMaxBufferBytes`.
bool hasByteSize(ShapedType type);

/// The same, but a `?` counts as one: its extent is checked on entry.
bool canHaveByteSize(ShapedType type);

/// Returns the bytes of a dense buffer of `type`, which must have a size.
int64_t getByteSize(Type type);

/// Returns the alignment that keeps a buffer of `bytes` on as few cache lines
/// as possible.
int64_t getAlignment(int64_t bytes);

} // namespace mlir::exg

#endif // EXG_IR_SIZES_H
