//===- SequenceBuilder.h - Writing sequences in compute ops -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H
#define EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H

#include "IR/Inference.h"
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
  Value reshape(Value input, ArrayRef<int64_t> shape) {
    return ReshapeOp::create(*this, tensorTypeOf(input).clone(shape), input);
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

/// Returns the indices at which a tensor of `shape` is read when it is
/// broadcast to the loops `loops`, which have the extents `extents`.
SmallVector<AffineExpr> getBroadcastIndices(ArrayRef<int64_t> shape,
                                            ArrayRef<AffineExpr> loops,
                                            ArrayRef<int64_t> extents);

/// Returns the dimensions [first, first + count) of an affine map.
SmallVector<AffineExpr> getLoops(MLIRContext *context, unsigned first,
                                 unsigned count);

/// A tensor, and where a nest of loops accesses it.
struct IndexedTensor {
  Value tensor;
  SmallVector<AffineExpr> indices;
};

/// Builds a generic that combines `inputs` into `init`. `combine` takes an
/// element of each input, converted to the type of `init` if it is a narrower
/// float, and then the accumulator.
Value buildAccumulation(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, const IndexedTensor &init,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> combine);

/// Returns the accumulators from which a reduction by `kind` to `type` starts.
Value buildInit(SequenceBuilder &builder, ElementwiseKind kind,
                RankedTensorType type);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_SEQUENCEBUILDER_H
