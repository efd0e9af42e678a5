//===- SliceOrReshape.h - Views of tensors ----------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SLICEORRESHAPE_H
#define EXG_TRANSFORMS_SLICEORRESHAPE_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

/// Whether `op`, which may be null, slices or reshapes its first operand.
inline bool isSliceOrReshape(Operation *op) {
  return isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::ExtractSliceOp>(op);
}

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SLICEORRESHAPE_H
