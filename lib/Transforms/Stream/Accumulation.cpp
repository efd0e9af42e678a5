//===- Accumulation.cpp - A reduction that continues from a tensor --------===//

#include "Transforms/Stream/Accumulation.h"

#include "Analysis/KernelSpace.h"
#include "Transforms/DeadOps.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::exg;

/// Builds a kernel with all inputs of `kernel`, which gives `value` of its
/// body.
static KernelOp buildPart(KernelOp kernel, Value value) {
  OpBuilder builder(kernel);
  Location loc = kernel.getLoc();
  auto part =
      KernelOp::create(builder, loc, value.getType(), kernel.getInputs(),
                       buildEmpty(builder, loc, value.getType()),
                       ArrayRef<int64_t>(), StringAttr());
  IRMapping mapping;
  kernel.getBodyRegion().cloneInto(&part.getBodyRegion(), mapping);
  part.getBody()->getTerminator()->setOperands(mapping.lookup(value));
  eraseDeadOps(part);
  return part;
}

/// Returns the tensor that is `value` of the body of `kernel`.
static Value buildOutside(KernelOp kernel, Value value) {
  if (auto input = dyn_cast<BlockArgument>(value))
    return kernel.getOperand(input.getArgNumber());
  KernelOp part = buildPart(kernel, value);
  for (unsigned input : llvm::reverse(llvm::seq(part.getInputs().size()))) {
    if (!part.getBody()->getArgument(input).use_empty())
      continue;
    part.getBody()->eraseArgument(input);
    part.getInputsMutable().erase(input);
  }
  return part.getResult(0);
}

static Value addInput(KernelOp kernel, Value tensor) {
  kernel.getInputsMutable().append(tensor);
  return kernel.getBody()->addArgument(tensor.getType(), tensor.getLoc());
}

KernelOp exg::isolateReduction(KernelOp kernel) {
  linalg::GenericOp reduction = KernelSpace::get(kernel)->reduction;
  OpOperand *start = reduction.getDpsInitOperand(0);
  start->set(addInput(kernel, buildOutside(kernel, start->get())));

  KernelOp isolated = buildPart(kernel, reduction.getResult(0));
  isolated.setInPlace({static_cast<int64_t>(isolated.getInputs().size() - 1)});
  reduction.getResult(0).replaceAllUsesWith(
      addInput(kernel, isolated.getResult(0)));

  kernel.getResult(0).replaceAllUsesWith(
      buildOutside(kernel, kernel.getBody()->getTerminator()->getOperand(0)));
  return isolated;
}
