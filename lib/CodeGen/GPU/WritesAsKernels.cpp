//===- WritesAsKernels.cpp - Copies and stores as kernels -----------------===//

#include "CodeGen/GPU/WritesAsKernels.h"

#include "Analysis/Shapes.h"
#include "IR/Collectives.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// Replaces `op` by a kernel that fills `target` from `source`, a buffer or a
/// scalar.
static void replaceByKernel(Operation *op, Value source, Value target,
                            StringAttr copyReason) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  auto kernel = KernelOp::create(builder, loc, TypeRange(), source, target,
                                 ArrayRef<int64_t>(), copyReason);
  Type type = memref::getTensorTypeFromMemRefType(target.getType());
  bool isFill = !isa<MemRefType>(source.getType());
  Value result = builder
                     .createBlock(&kernel.getBodyRegion(), {},
                                  isFill ? source.getType() : type, loc)
                     ->getArgument(0);
  if (isFill)
    result = buildFill(builder, loc, type, result);
  YieldOp::create(builder, loc, result);
  op->erase();
}

static Value viewElement(memref::StoreOp store) {
  OpBuilder builder(store);
  SmallVector<OpFoldResult> ones(store.getIndices().size(),
                                 builder.getIndexAttr(1));
  if (ones.empty())
    return store.getMemRef();
  return memref::SubViewOp::create(builder, store.getLoc(), store.getMemRef(),
                                   getAsOpFoldResult(store.getIndices()), ones,
                                   ones);
}

/// Bufferization gives a kernel that updates an input that very buffer as its
/// output. One that was written by hand may have another.
static void copyUpdatedInput(KernelOp kernel) {
  OpOperand *updated = findUpdatedInput(kernel);
  Value output = kernel.getOutputs().front();
  if (!updated || updated->get() == output || kernel.getNumResults() != 0)
    return;
  OpBuilder builder(kernel);
  CopyOp::create(builder, kernel.getLoc(), updated->get(), output,
                 "the output is not the input that is updated");
  updated->set(output);
}

void exg::turnWritesIntoKernels(GraphOp graph) {
  graph.walk(copyUpdatedInput);
  graph.walk<WalkOrder::PreOrder>([](Operation *op) {
    auto copy = dyn_cast<CopyOp>(op);
    if (copy && llvm::is_contained(findShape(copy.getSource()), 0))
      op->erase();
    else if (copy)
      replaceByKernel(op, copy.getSource(), copy.getTarget(),
                      copy.getReasonAttr());
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      replaceByKernel(op, store.getValue(), viewElement(store), nullptr);
    else if (!isa<KernelOp>(op))
      return WalkResult::advance();
    return WalkResult::skip();
  });
}
