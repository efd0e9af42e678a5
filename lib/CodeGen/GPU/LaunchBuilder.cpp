//===- LaunchBuilder.cpp - A kernel in buffer form around a launch --------===//

#include "CodeGen/GPU/LaunchBuilder.h"

#include "CodeGen/Elements/BufferForm.h"
#include "CodeGen/Elements/LongSums.h"
#include "Transforms/ExtentBuilders.h"

using namespace mlir;
using namespace mlir::exg;

LaunchBuilder::LaunchBuilder(OpBuilder &outside, ArrayRef<KernelOp> kernels,
                             Alignments &alignments, Value parts, PartsUse use)
    : first(kernels.front()), alignments(alignments), parts(parts),
      builder(outside) {
  SetVector<Value> inputs, outputs;
  SmallVector<Location> locations;
  for (KernelOp kernel : kernels) {
    for (Value input : kernel.getInputs())
      if (!outputs.contains(input))
        inputs.insert(input);
    outputs.insert_range(kernel.getOutputs());
    locations.push_back(kernel.getLoc());
  }
  if (use == PartsUse::Writes)
    outputs.clear();
  if (parts)
    (use == PartsUse::Writes ? outputs : inputs).insert(parts);
  generated = KernelOp::create(builder, builder.getFusedLoc(locations),
                               TypeRange(), inputs.getArrayRef(),
                               outputs.getArrayRef(), ArrayRef<int64_t>(),
                               KernelOp(kernels.back()).getCopyReasonAttr());
  Block *body = builder.createBlock(&generated.getBodyRegion());
  for (Value operand : generated.getOperands())
    arguments.map(operand,
                  body->addArgument(operand.getType(), operand.getLoc()));
  builder.setInsertionPoint(
      YieldOp::create(builder, generated.getLoc(), ValueRange()));
}

SmallVector<Value> LaunchBuilder::getOperands(KernelOp kernel) const {
  bool writesParts = generated->getOperands().back() == parts;
  return llvm::map_to_vector(
      writesParts ? kernel.getInputs() : kernel.getOperands(),
      [&](Value operand) { return arguments.lookup(operand); });
}

KernelBindings LaunchBuilder::bind(KernelOp kernel) {
  auto align = [&](Value operand) -> int64_t {
    return isa<MemRefType>(operand.getType()) ? alignments.get(operand) : 0;
  };
  return bindOperands(builder, kernel, getOperands(kernel),
                      llvm::map_to_vector(kernel.getOperands(), align));
}

Parts LaunchBuilder::bindParts() {
  return {{builder, arguments.lookup(parts), alignments.get(parts), parts}};
}

void LaunchBuilder::build(const Grid &grid,
                          function_ref<void(BlockBuilder &)> emit) {
  Value usedBlocks;
  if (OpBuilder host(generated); grid.usedBlocks && grid.blocks > 1)
    usedBlocks = buildExtent(host, generated.getLoc(), *grid.usedBlocks);
  BlockBuilder block(builder, generated.getLoc(), grid, usedBlocks);
  emit(block);
  std::optional<KernelSpace> space = KernelSpace::get(first);
  sumInBlocks(generated, space && space->isOpen());
  captureOuterValues(generated);
  removeRepeatedOps(generated);
}
