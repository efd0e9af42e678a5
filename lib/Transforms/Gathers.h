//===- Gathers.h - Reads of a few elements of a table -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_GATHERS_H
#define EXG_TRANSFORMS_GATHERS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Whether `op` reads single elements, or one row such as that of a token.
bool isGather(Operation *op);

/// Makes a gather one of single elements, and returns the op that reads each.
tensor::ExtractOp gatherElements(RewriterBase &rewriter, Operation *gather);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_GATHERS_H
