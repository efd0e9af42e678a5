//===- Lanewise.h - Running the body of a generic in lanes ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LANEWISE_H
#define EXG_TRANSFORMS_LANEWISE_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::exg {

/// Whether each op in the body of `op` can take vectors in place of scalars.
bool hasLanewiseBody(linalg::GenericOp op);

/// Lets LLVM fuse a product into the sum that `accumulated` is, and take either
/// zero for an extreme.
void relaxAccumulation(Value accumulated);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LANEWISE_H
