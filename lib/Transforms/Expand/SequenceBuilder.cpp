//===- SequenceBuilder.cpp - Writing sequences in compute ops -------------===//

#include "Transforms/Expand/SequenceBuilder.h"

#include "Transforms/Expand/Scalars.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::exg;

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

Value exg::buildAccumulation(
    ImplicitLocOpBuilder &builder, unsigned numLoops,
    ArrayRef<IndexedTensor> inputs, const IndexedTensor &init,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> combine) {
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const IndexedTensor &operand :
       llvm::concat<const IndexedTensor>(inputs, ArrayRef(init))) {
    tensors.push_back(operand.tensor);
    maps.push_back(
        AffineMap::get(numLoops, 0, operand.indices, builder.getContext()));
  }
  SmallVector<utils::IteratorType> loops;
  for (unsigned loop : llvm::seq(numLoops))
    loops.push_back(maps.back().isFunctionOfDim(loop)
                        ? utils::IteratorType::parallel
                        : utils::IteratorType::reduction);
  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange arguments) {
    ImplicitLocOpBuilder body(loc, nested);
    SmallVector<Value> elements(arguments);
    Type type = elements.back().getType();
    for (Value &element : elements)
      if (element.getType() != type &&
          getComputeType(element.getType()) == type)
        element = arith::ExtFOp::create(body, type, element);
    linalg::YieldOp::create(body, combine(body, elements));
  };
  return linalg::GenericOp::create(builder, init.tensor.getType(),
                                   ArrayRef(tensors).drop_back(), init.tensor,
                                   maps, loops, buildBody)
      .getResult(0);
}

Value exg::buildInit(SequenceBuilder &builder, ElementwiseKind kind,
                     RankedTensorType type) {
  Type element = getComputeType(type.getElementType());
  Value neutral =
      arith::ConstantOp::create(builder, getNeutralElement(kind, element));
  return buildFill(builder, builder.getLoc(), type.clone(element), neutral);
}
