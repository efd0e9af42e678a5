//===- TensorBuilders.h - Building basic tensor ops -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_TENSORBUILDERS_H
#define EXG_TRANSFORMS_TENSORBUILDERS_H

#include "Analysis/Extent.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

/// The type of a tensor that is to be built, and what each `?` stands for.
struct TensorSpec {
  /// `type` must be static.
  TensorSpec(Type type) : TensorSpec(cast<RankedTensorType>(type)) {}
  TensorSpec(RankedTensorType type)
      : type(type), shape(toExtents(type.getShape())) {}
  TensorSpec(ArrayRef<Extent> shape, Type element);
  /// Has the very type of `tensor`.
  static TensorSpec of(Value tensor);
  /// Takes from `shape` only the extents that `type` leaves open.
  static TensorSpec fit(Type type, ArrayRef<Extent> shape);

  TensorSpec with(Type element) const;
  TensorSpec with(ArrayRef<Extent> other) const {
    return {other, type.getElementType()};
  }

  RankedTensorType type;
  Extents shape;
};

Value buildEmpty(OpBuilder &builder, Location loc, const TensorSpec &type);

/// Builds a generic that computes each element of a tensor of `type` from the
/// same element of each of `inputs`. A scalar input applies to all elements.
Value buildElementwise(
    OpBuilder &builder, Location loc, const TensorSpec &type, ValueRange inputs,
    function_ref<Value(OpBuilder &, ValueRange elements)> compute);

/// Builds a generic that fills a tensor of `type` with `scalar`.
Value buildFill(OpBuilder &builder, Location loc, const TensorSpec &type,
                Value scalar);

/// Builds a generic that fills the result of `pad` with its constant padding.
Value buildPaddingFill(OpBuilder &builder, tensor::PadOp pad);

/// Builds the result of `pad` as an insertion of its source into `padding`.
Value buildPadInsertion(OpBuilder &builder, tensor::PadOp pad, Value padding);

/// Builds a generic that takes each element of a tensor of `type` from where
/// `access` points in `source`: a transpose or a broadcast.
Value buildRearrangement(OpBuilder &builder, Location loc,
                         const TensorSpec &type, Value source,
                         AffineMap access);

/// Builds `source` with its dimension `order[i]` as dimension `i`.
Value buildTranspose(OpBuilder &builder, Location loc, Value source,
                     ArrayRef<int64_t> order);

/// Makes `input` of a generic read `tensor` through `map`.
void setInput(OpOperand &input, Value tensor, AffineMap map);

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

/// A slice with unit strides, at first all of `tensor`.
struct UnitSlice {
  UnitSlice(OpBuilder &builder, Location loc, const TensorSpec &tensor);

  /// Narrows the dimensions from `dim` on to one of `positions` each.
  UnitSlice &narrow(size_t dim, ArrayRef<OpFoldResult> positions);

  /// Returns the type of the slice, with all its dimensions.
  RankedTensorType getType(Type element) const;

  /// `type` and `part` may lack dimensions of one.
  Value extract(OpBuilder &builder, Location loc, RankedTensorType type,
                Value whole) const;
  Value insert(OpBuilder &builder, Location loc, Value part, Value whole) const;

  SmallVector<OpFoldResult> offsets, sizes, strides;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TENSORBUILDERS_H
