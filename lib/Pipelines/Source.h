//===- Source.h - Making a file safe for MLIR's parser ----------*- C++ -*-===//

#ifndef EXG_PIPELINES_SOURCE_H
#define EXG_PIPELINES_SOURCE_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::exg {

/// Returns text as plain UTF-8, and bytecode suitably aligned. Returns null,
/// with a diagnostic, for text that would overflow the parser's stack.
std::unique_ptr<llvm::MemoryBuffer>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> source, MLIRContext *context);

} // namespace mlir::exg

#endif // EXG_PIPELINES_SOURCE_H
