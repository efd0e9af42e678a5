//===- TensorBuilders.h - Building basic tensor ops -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TENSORBUILDERS_H
#define EXG_TRANSFORMS_TENSORBUILDERS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

/// Builds a `tensor.empty` of the static tensor type `type`.
Value buildEmpty(OpBuilder &builder, Location loc, Type type);

/// Builds a generic that computes each element of a tensor of `type` from the
/// same element of each of `inputs`. A scalar input applies to all elements.
Value buildElementwise(
    OpBuilder &builder, Location loc, Type type, ValueRange inputs,
    function_ref<Value(OpBuilder &, ValueRange elements)> compute);

/// Builds a generic that fills a tensor of `type` with `scalar`.
Value buildFill(OpBuilder &builder, Location loc, Type type, Value scalar);

/// Builds a generic that fills the result of `pad` with its constant padding.
Value buildPaddingFill(OpBuilder &builder, tensor::PadOp pad);

/// Builds a generic that takes each element of a tensor of `type` from where
/// `access` points in `source`: a transpose or a broadcast.
Value buildRearrangement(OpBuilder &builder, Location loc, Type type,
                         Value source, AffineMap access);

/// Builds an `i1` that tells whether `test` holds for all elements of `inputs`,
/// which a loop nest reads through `maps`.
Value buildAllOf(OpBuilder &builder, Location loc, ValueRange inputs,
                 ArrayRef<AffineMap> maps,
                 function_ref<Value(OpBuilder &, ValueRange elements)> test);

/// Builds the read of the first element of `tensor`.
Value buildFirstElement(OpBuilder &builder, Location loc, Value tensor);

/// Builds an `exg.for` that carries `inits`. `buildBody` runs with `builder`
/// inside the loop, and returns the next carries.
SmallVector<Value> buildCountedLoop(
    OpBuilder &builder, Location loc, Value begin, Value end, Value step,
    ValueRange inits,
    function_ref<SmallVector<Value>(Value counter, ValueRange carries)>
        buildBody);

/// A slice with unit strides, at first all of a tensor of `shape`.
struct UnitSlice {
  UnitSlice(Builder &builder, ArrayRef<int64_t> shape);

  /// Narrows the dimensions from `dim` on to one of `positions` each.
  UnitSlice &narrow(size_t dim, ArrayRef<OpFoldResult> positions);

  /// `type` and `part` may lack dimensions of one.
  Value extract(OpBuilder &builder, Location loc, RankedTensorType type,
                Value whole) const;
  Value insert(OpBuilder &builder, Location loc, Value part, Value whole) const;

  SmallVector<OpFoldResult> offsets, sizes, strides;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TENSORBUILDERS_H
