//===- SequenceBuilder.cpp - Writing sequences in compute ops -------------===//

#include "Transforms/Expand/SequenceBuilder.h"

#include "Transforms/Expand/Scalars.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> SequenceBuilder::expectAll(ValueRange inputs,
                                              ArrayRef<Extent> shape) {
  return llvm::map_to_vector(inputs,
                             [&](Value input) { return expect(input, shape); });
}

Value SequenceBuilder::moveAxis(Value input, int64_t from, int64_t to) {
  auto order = llvm::to_vector(llvm::seq(tensorTypeOf(input).getRank()));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return TransposeOp::create(*this, input, order);
}

Value SequenceBuilder::count(Value like, const Extent &extent) {
  if (std::optional<int64_t> number = extent.getConstant())
    return constant(like, *number);
  Type element = getElementTypeOrSelf(like);
  Value whole = arith::IndexCastOp::create(*this, getI64Type(), index(extent));
  return buildFill(*this, getLoc(), RankedTensorType::get({}, element),
                   arith::SIToFPOp::create(*this, element, whole));
}

template <typename Op>
static Value buildInShape(SequenceBuilder &builder, Value input,
                          ArrayRef<Extent> shape) {
  TensorSpec result(shape, getElementTypeOrSelf(input));
  return Op::create(
      builder, result.type, input,
      buildOpenSizes(builder, builder.getLoc(), result.type, shape));
}

Value SequenceBuilder::reshape(Value input, ArrayRef<Extent> shape) {
  return buildInShape<ReshapeOp>(*this, input, shape);
}

Value SequenceBuilder::broadcast(Value input, ArrayRef<Extent> shape) {
  return buildInShape<BroadcastOp>(*this, input, shape);
}

Value SequenceBuilder::slice(Value input, ArrayRef<int64_t> offsets,
                             ArrayRef<Extent> sizes) {
  TensorSpec result(sizes, getElementTypeOrSelf(input));
  if (result.type.hasStaticShape())
    return SliceOp::create(*this, input, offsets, result.type.getShape());
  UnitSlice part(*this, getLoc(), result);
  part.offsets = getAsIndexOpFoldResult(getContext(), offsets);
  return part.extract(*this, getLoc(), result.type, input);
}

Value SequenceBuilder::retype(Value input, Type type) {
  return input.getType() == type ? input
                                 : tensor::CastOp::create(*this, type, input);
}

Value SequenceBuilder::expect(Value input, ArrayRef<Extent> shape) {
  Extents own = findShape(input);
  if (ArrayRef(own) == shape)
    return input;
  for (auto [have, want] : llvm::zip_equal(own, shape))
    admit().equal(have, want, "the shapes of the operands differ");
  return slice(input, Shape(shape.size(), 0), shape);
}

Value SequenceBuilder::fit(Value input, int64_t dim, const Extent &size,
                           TypedAttr padding) {
  Extents shape = findShape(input);
  Shape zeros(shape.size(), 0), high = zeros;
  Extent added = size - std::exchange(shape[dim], size);
  if ((added * -1).isNatural())
    return slice(input, zeros, shape);
  if (std::optional<int64_t> amount = added.getConstant()) {
    high[dim] = *amount;
    return PadOp::create(*this, input, zeros, high, padding);
  }
  SmallVector<OpFoldResult> before =
                                getAsIndexOpFoldResult(getContext(), zeros),
                            after = before;
  after[dim] = index(added);
  Value value = arith::ConstantOp::create(
      *this, padding ? padding : getZeroAttr(getElementTypeOrSelf(input)));
  return tensor::PadOp::create(*this, Type(), input, before, after, value);
}

Value SequenceBuilder::table(Value like, ArrayRef<int64_t> shape,
                             ArrayRef<double> numbers) {
  RankedTensorType type = tensorTypeOf(like).clone(shape);
  return arith::ConstantOp::create(
      *this, type.getElementType().isF64()
                 ? DenseElementsAttr::get(type, numbers)
                 : DenseElementsAttr::get(
                       type, ArrayRef(llvm::to_vector_of<float>(numbers))));
}

SmallVector<AffineExpr> exg::getLoops(MLIRContext *context, unsigned first,
                                      unsigned count) {
  return llvm::map_to_vector(
      llvm::seq(first, first + count),
      [&](unsigned loop) { return getAffineDimExpr(loop, context); });
}

SmallVector<Value> exg::buildGeneric(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, ArrayRef<IndexedTensor> inits,
    function_ref<SmallVector<Value>(ImplicitLocOpBuilder &, ValueRange)>
        compute) {
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const IndexedTensor &operand :
       llvm::concat<const IndexedTensor>(inputs, inits)) {
    tensors.push_back(operand.tensor);
    maps.push_back(
        AffineMap::get(numLoops, 0, operand.indices, builder.getContext()));
  }
  SmallVector<utils::IteratorType> loops;
  for (unsigned loop : llvm::seq(numLoops))
    loops.push_back(maps.back().isFunctionOfDim(loop)
                        ? utils::IteratorType::parallel
                        : utils::IteratorType::reduction);
  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange elements) {
    ImplicitLocOpBuilder body(loc, nested);
    linalg::YieldOp::create(body, compute(body, elements));
  };
  ValueRange outputs = ArrayRef(tensors).take_back(inits.size());
  return linalg::GenericOp::create(builder, outputs.getTypes(),
                                   ArrayRef(tensors).take_front(inputs.size()),
                                   outputs, maps, loops, buildBody)
      .getResults();
}

SmallVector<Value> exg::buildTensors(
    ImplicitLocOpBuilder &builder, ArrayRef<Extent> shape, TypeRange elements,
    ArrayRef<IndexedTensor> inputs,
    function_ref<SmallVector<Value>(ElementBuilder &, ValueRange)> compute) {
  SmallVector<Value> empty = llvm::map_to_vector(elements, [&](Type element) {
    return buildEmpty(builder, builder.getLoc(), {shape, element});
  });
  if (llvm::is_contained(shape, 0))
    return empty;
  return buildGeneric(
      builder, shape.size(), inputs,
      indexAll(empty, getLoops(builder.getContext(), 0, shape.size())),
      [&](ImplicitLocOpBuilder &nested, ValueRange arguments) {
        ElementBuilder body(nested);
        return compute(body, arguments.take_front(inputs.size()));
      });
}

Value exg::buildTensor(
    ImplicitLocOpBuilder &builder, ArrayRef<Extent> shape, Type element,
    ArrayRef<IndexedTensor> inputs,
    function_ref<Value(ElementBuilder &, ValueRange)> compute) {
  return buildTensors(builder, shape, element, inputs,
                      [&](ElementBuilder &body, ValueRange elements) {
                        return SmallVector<Value>{compute(body, elements)};
                      })
      .front();
}

SmallVector<IndexedTensor> exg::indexAll(ValueRange tensors,
                                         ArrayRef<AffineExpr> indices) {
  return llvm::map_to_vector(tensors, [&](Value tensor) {
    return IndexedTensor{tensor, llvm::to_vector(indices)};
  });
}

Value exg::buildAccumulation(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, const IndexedTensor &init,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> combine) {
  auto compute = [&](ImplicitLocOpBuilder &body, ValueRange arguments) {
    SmallVector<Value> elements(arguments);
    Type type = elements.back().getType();
    for (Value &element : elements)
      if (element.getType() != type &&
          getComputeType(element.getType()) == type)
        element = arith::ExtFOp::create(body, type, element);
    return SmallVector<Value>{combine(body, elements)};
  };
  return buildGeneric(builder, numLoops, inputs, init, compute).front();
}

Value exg::buildInit(SequenceBuilder &builder, ElementwiseKind kind,
                     const TensorSpec &type) {
  Type element = getComputeType(type.type.getElementType());
  Value neutral =
      arith::ConstantOp::create(builder, getNeutralElement(kind, element));
  return buildFill(builder, builder.getLoc(), type.with(element), neutral);
}
