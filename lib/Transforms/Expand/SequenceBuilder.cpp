//===- SequenceBuilder.cpp - Writing sequences in compute ops -------------===//

#include "Transforms/Expand/SequenceBuilder.h"

#include "Transforms/Expand/Scalars.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::exg;

Value SequenceBuilder::moveAxis(Value input, int64_t from, int64_t to) {
  auto order = llvm::to_vector(llvm::seq(tensorTypeOf(input).getRank()));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return TransposeOp::create(*this, input, order);
}

Value SequenceBuilder::fit(Value input, int64_t dim, int64_t size,
                           TypedAttr padding) {
  Shape shape(shapeOf(input)), zeros(shape.size(), 0), high = zeros;
  high[dim] = size - std::exchange(shape[dim], size);
  if (high[dim] > 0)
    return PadOp::create(*this, input, zeros, high, padding);
  return SliceOp::create(*this, input, zeros, shape);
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

SmallVector<AffineExpr> exg::getBroadcastIndices(ArrayRef<int64_t> shape,
                                                 ArrayRef<AffineExpr> loops,
                                                 ArrayRef<int64_t> extents) {
  SmallVector<AffineExpr> indices;
  for (auto [own, loop, extent] :
       llvm::zip_equal(shape, loops.take_back(shape.size()),
                       extents.take_back(shape.size())))
    indices.push_back(own == extent ? loop : loop * 0);
  return indices;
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
                     RankedTensorType type) {
  Type element = getComputeType(type.getElementType());
  Value neutral =
      arith::ConstantOp::create(builder, getNeutralElement(kind, element));
  return buildFill(builder, builder.getLoc(), type.clone(element), neutral);
}
