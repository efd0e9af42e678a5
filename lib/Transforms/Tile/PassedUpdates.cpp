//===- PassedUpdates.cpp - What a kernel may not move past ----------------===//

#include "Transforms/Tile/PassedUpdates.h"

#include "Transforms/SliceOrReshape.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

static Value skipViews(Value tensor) {
  while (isSliceOrReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

void PassedUpdates::add(Operation *op) {
  if (isa<KernelOp>(op) ||
      (op->getNumRegions() == 0 &&
       !isa<CallOp, WriteOp, tensor::InsertOp, tensor::InsertSliceOp>(op)))
    return;
  op->walk([&](Operation *nested) {
    mayWriteVariables |= isa<CallOp, WriteOp>(nested);
    tensors.insert_range(llvm::map_range(nested->getOperands(), skipViews));
  });
}

bool PassedUpdates::reach(Operation *kernel) const {
  return llvm::any_of(
      llvm::map_range(kernel->getOperands(), skipViews), [&](Value input) {
        return isa<TensorType>(input.getType()) &&
               !matchPattern(input, m_Constant()) &&
               (tensors.contains(input) ||
                (mayWriteVariables && input.getDefiningOp<ReadOp>()));
      });
}
