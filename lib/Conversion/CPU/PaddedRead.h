//===- PaddedRead.h - Reading lanes that may be out of bounds ---*- C++ -*-===//

#ifndef EXG_CONVERSION_CPU_PADDEDREAD_H
#define EXG_CONVERSION_CPU_PADDEDREAD_H

#include "Conversion/CPU/Index.h"

namespace mlir::exg {

/// Builds what `read` gives in the lanes where `indices` lie within `shape`,
/// and `padding` in the others. `read` only sees indices within `shape`.
Value buildPaddedRead(LaneBuilder &builder, ArrayRef<Index> indices,
                      ArrayRef<int64_t> shape, Value padding,
                      function_ref<Value(ArrayRef<Index>)> read);

} // namespace mlir::exg

#endif // EXG_CONVERSION_CPU_PADDEDREAD_H
