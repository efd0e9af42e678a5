//===- BufferAliases.h - Buffers and their views ----------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_BUFFERALIASES_H
#define EXG_ANALYSIS_BUFFERALIASES_H

#include "mlir/IR/Value.h"

namespace mlir::exg {

/// Returns the buffer that `buffer` is a view of, or else `buffer`.
Value getRootBuffer(Value buffer);

/// Whether `a` and `b` are known to hold the same element at every index.
bool isSameView(Value a, Value b);

/// Returns the ops that use `root` or a view of it, other than to form a view.
SmallVector<Operation *> getAccesses(Value root);

/// Whether an access may hand `root` on, so that it has aliases which are not
/// views of it.
bool mayEscape(Value root);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BUFFERALIASES_H
