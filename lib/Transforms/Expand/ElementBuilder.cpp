//===- ElementBuilder.cpp - Writing the body of a generic -----------------===//

#include "Transforms/Expand/ElementBuilder.h"

#include "Analysis/Shapes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> ElementBuilder::choose(Value condition, ValueRange a,
                                          ValueRange b) {
  return llvm::map_to_vector(llvm::seq(a.size()), [&](size_t i) {
    return select(condition, a[i], b[i]);
  });
}

Value ElementBuilder::limit(Value position, Value tensor, unsigned dim) {
  return min(position, index(findExtent(tensor, dim) - 1));
}

Value ElementBuilder::toIndex(Value integer) {
  return getValueOrCreateCastToIndexLike(*this, getLoc(), getIndexType(),
                                         integer);
}

Value ElementBuilder::loop(unsigned number) {
  return linalg::IndexOp::create(*this, number);
}

SmallVector<Value> ElementBuilder::loops(unsigned count) {
  return llvm::map_to_vector(llvm::seq(count),
                             [&](unsigned number) { return loop(number); });
}

SmallVector<Value> ElementBuilder::read(ValueRange tensors,
                                        ValueRange indices) {
  return llvm::map_to_vector(tensors, [&](Value tensor) -> Value {
    return tensor::ExtractOp::create(*this, tensor, indices);
  });
}

SmallVector<Value> ElementBuilder::evaluate(Region &region, ValueRange first,
                                            ValueRange second) {
  IRMapping mapping;
  mapping.map(region.getArguments(), llvm::concat<Value>(first, second));
  for (Operation &op : region.front().without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(
      region.front().back().getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}
