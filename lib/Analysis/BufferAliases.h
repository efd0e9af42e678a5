//===- BufferAliases.h - Buffers and their views ----------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_BUFFERALIASES_H
#define EXG_ANALYSIS_BUFFERALIASES_H

#include "mlir/IR/Value.h"

namespace mlir::exg {

/// Returns the buffer that `buffer` is a view of, or else `buffer`.
Value getRootBuffer(Value buffer);

/// Returns the ops that use `root`, through any view, branch or loop.
SmallVector<Operation *> getAccesses(Value root);

/// Whether an access may hand `root` on, so that it has further aliases.
bool mayEscape(Value root);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BUFFERALIASES_H
