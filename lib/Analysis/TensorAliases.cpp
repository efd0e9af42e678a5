//===- TensorAliases.cpp - Tensors that will share a buffer ---------------===//

#include "Analysis/TensorAliases.h"

#include "IR/Carries.h"
#include "exg/IR/Ops.h"

using namespace mlir;
using namespace mlir::exg;

TensorAliases::TensorAliases(Operation *graph) {
  graph->walk<WalkOrder::PreOrder>([&](Operation *op) {
    record(op);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
}

void TensorAliases::record(Operation *op) {
  // An ordered value is the value itself, and a dependence is not a use.
  if (auto after = dyn_cast<AfterOp>(op)) {
    Value origin = getOrigin(after.getValue());
    origins[after] = origin;
    return;
  }
  bool mayBeView =
      op->getNumResults() == 1 && op->getNumRegions() == 0 &&
      llvm::count_if(op->getOperandTypes(), llvm::IsaPred<TensorType>) == 1;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    Value origin = getOrigin(operand.get());
    // Not `bufferizesToAliasOnly`: a reshape counts as a read, since it may
    // copy.
    if (mayBeView && !isOverwritten(operand) &&
        state.getAliasingValues(operand).getNumAliases() != 0)
      origins[op->getResult(0)] = origin;
    else
      uses[origin].push_back(&operand);
  }
}

ArrayRef<OpOperand *> TensorAliases::getUses(Value value) const {
  auto found = uses.find(getOrigin(value));
  return found == uses.end() ? ArrayRef<OpOperand *>() : found->second;
}

bool TensorAliases::isOverwritten(OpOperand &operand) const {
  Operation *op = operand.getOwner();
  if (auto kernel = dyn_cast<KernelOp>(op))
    return kernel.isDpsInit(&operand);
  if (isa_and_present<ExgDialect>(op->getDialect()))
    return isLoop(op);
  return state.bufferizesToMemoryWrite(operand);
}
