//===- SequenceBuilder.h - Writing sequences in compute ops -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H
#define EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H

#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/Expand/ElementBuilder.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::exg {

/// Returns the type that sums and functions of `element` are computed in.
inline Type getComputeType(Type element) {
  return element.isF16() || element.isBF16()
             ? Float32Type::get(element.getContext())
             : element;
}

/// Builds compute ops at the location of the op being expanded. Those that turn
/// out to do nothing are folded when their own turn comes.
class SequenceBuilder : public ImplicitLocOpBuilder {
public:
  SequenceBuilder(Operation *op, OpBuilder &builder)
      : ImplicitLocOpBuilder(op->getLoc(), builder) {}

  Value apply(ElementwiseKind kind, ValueRange inputs) {
    return ElementwiseOp::create(*this, kind, inputs);
  }
  Value add(Value a, Value b) { return apply(ElementwiseKind::Add, {a, b}); }
  Value sub(Value a, Value b) { return apply(ElementwiseKind::Sub, {a, b}); }
  Value mul(Value a, Value b) { return apply(ElementwiseKind::Mul, {a, b}); }
  Value div(Value a, Value b) { return apply(ElementwiseKind::Div, {a, b}); }

  /// Returns `number` as a rank-0 tensor with the float elements of `like`.
  Value constant(Value like, double number) {
    Type element = getElementTypeOrSelf(like);
    return arith::ConstantOp::create(
        *this, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                      getFloatAttr(element, number)));
  }

  Value reduceKeepingDims(ReduceKind kind, Value input,
                          ArrayRef<int64_t> axes) {
    return ReduceOp::create(*this, kind, input, axes, /*keep_dims=*/true);
  }
  /// Returns `extent` as a rank-0 tensor with the float elements of `like`.
  Value count(Value like, const Extent &extent);
  Value index(const Extent &extent) {
    return buildExtent(*this, getLoc(), extent);
  }
  Admission admit() { return {*this, getLoc()}; }

  Value reshape(Value input, ArrayRef<Extent> shape);
  Value broadcast(Value input, ArrayRef<Extent> shape);
  Value slice(Value input, ArrayRef<int64_t> offsets, ArrayRef<Extent> sizes);
  /// Returns `input` with the type `type`, which differs only in what is open.
  Value retype(Value input, Type type);
  /// Refuses a call unless `input` has the shape `shape`. Returns a tensor that
  /// is known to have it.
  Value expect(Value input, ArrayRef<Extent> shape);
  SmallVector<Value> expectAll(ValueRange inputs, ArrayRef<Extent> shape);

  /// Moves dimension `from` to the place `to`, as NumPy's `moveaxis` does.
  Value moveAxis(Value input, int64_t from, int64_t to);
  /// Pads or cuts the end of dimension `dim`, so that it has `size` elements.
  /// It must be provable which of the two that takes, or else it is a pad.
  Value fit(Value input, int64_t dim, const Extent &size,
            TypedAttr padding = {});
  /// Returns `numbers` as a tensor of `shape` with the elements of `like`,
  /// which are f32 or f64.
  Value table(Value like, ArrayRef<int64_t> shape, ArrayRef<double> numbers);
  Value indices(ArrayRef<int64_t> shape, ArrayRef<int64_t> numbers) {
    return arith::ConstantOp::create(
        *this, DenseElementsAttr::get(
                   RankedTensorType::get(shape, getI64Type()), numbers));
  }

  /// Converts `input` to the elements of `like`, a tensor or element type.
  Value convert(Value input, Type like) {
    Type type = tensorTypeOf(input).clone(getElementTypeOrSelf(like));
    return type == input.getType() ? input : CastOp::create(*this, type, input);
  }
  Value widen(Value input) {
    return convert(input, getComputeType(getElementTypeOrSelf(input)));
  }
};

/// Returns the dimensions [first, first + count) of an affine map.
SmallVector<AffineExpr> getLoops(MLIRContext *context, unsigned first,
                                 unsigned count);

/// A tensor, and where a nest of loops accesses it.
struct IndexedTensor {
  Value tensor;
  SmallVector<AffineExpr> indices;
};

/// Builds a generic with a result for each of `inits`. The loops that do not
/// index those are reductions. `compute` takes an element of each operand.
SmallVector<Value> buildGeneric(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, ArrayRef<IndexedTensor> inits,
    function_ref<SmallVector<Value>(ImplicitLocOpBuilder &, ValueRange)>
        compute);

/// Builds tensors of `shape` and `elements` with one generic, whose loops are
/// their dimensions. `compute` takes an element of each of `inputs`.
SmallVector<Value> buildTensors(
    ImplicitLocOpBuilder &builder, ArrayRef<Extent> shape, TypeRange elements,
    ArrayRef<IndexedTensor> inputs,
    function_ref<SmallVector<Value>(ElementBuilder &, ValueRange)> compute);

/// The same for one tensor.
Value buildTensor(ImplicitLocOpBuilder &builder, ArrayRef<Extent> shape,
                  Type element, ArrayRef<IndexedTensor> inputs,
                  function_ref<Value(ElementBuilder &, ValueRange)> compute);

/// Pairs each of `tensors` with `indices`.
SmallVector<IndexedTensor> indexAll(ValueRange tensors,
                                    ArrayRef<AffineExpr> indices);

/// Builds a generic that combines `inputs` into `init`. `combine` takes an
/// element of each input, converted to the type of `init` if it is a narrower
/// float, and then the accumulator.
Value buildAccumulation(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, const IndexedTensor &init,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> combine);

/// Returns the accumulators from which a reduction by `kind` to `type` starts.
Value buildInit(SequenceBuilder &builder, ElementwiseKind kind,
                const TensorSpec &type);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H
