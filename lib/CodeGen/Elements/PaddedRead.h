//===- PaddedRead.h - Reading lanes that may be out of bounds ---*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_PADDEDREAD_H
#define EXG_CODEGEN_ELEMENTS_PADDEDREAD_H

#include "CodeGen/Elements/FlatBuffer.h"

namespace mlir::exg {

/// Stands for the extent of a dimension that no index can leave.
constexpr int64_t kUnpadded = INT64_MAX;

/// Builds what `read` gives in the lanes where `indices` lie within `shape`,
/// and `padding` in the others. `read` only sees indices within `shape`.
Value buildPaddedRead(LaneBuilder &builder, ArrayRef<Index> indices,
                      ArrayRef<Extent> shape, Value padding,
                      function_ref<Value(ArrayRef<Index>)> read);

/// Reads `source` where the leading `indices` lie within `shape`, and else one
/// of `paddingRows`. It chooses a row rather than an element, so a loop along
/// the row pays nothing for the test. Returns null if the lanes span several
/// rows, or are known to lie outside.
Value buildPaddedRowRead(LaneBuilder &builder, ArrayRef<Index> indices,
                         ArrayRef<Extent> shape, const FlatBuffer &source,
                         const FlatBuffer &paddingRows);

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_PADDEDREAD_H
