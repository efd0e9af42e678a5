//===- Retyping.h - Giving a clone's result another shape -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_RETYPING_H
#define EXG_TRANSFORMS_RETYPING_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

/// Sets the type of `tensor`, also in the attribute of a splat or an expansion
/// that repeats it. Slices and pads are left to the caller, which knows where
/// the part lies.
inline void retype(Value tensor, RankedTensorType type) {
  if (auto splat = tensor.getDefiningOp<arith::ConstantOp>())
    splat.setValueAttr(
        cast<SplatElementsAttr>(splat.getValue()).resizeSplat(type));
  else if (auto expansion = tensor.getDefiningOp<tensor::ExpandShapeOp>())
    expansion.setStaticOutputShape(type.getShape());
  tensor.setType(type);
}

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_RETYPING_H
