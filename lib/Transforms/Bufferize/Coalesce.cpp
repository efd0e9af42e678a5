//===- Coalesce.cpp - Merging buffers that need not differ ----------------===//
//
// Both rewrites replace an allocation by a buffer that is idle for as long as
// the allocation is in use. They rely on what the rewrite to buffers ensures:
// different roots never overlap, unless both are only read.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Coalesce.h"

#include "Analysis/BufferAliases.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the ops of `block` that are or contain one of `ops`, in order.
static SmallVector<Operation *> liftTo(Block &block,
                                       ArrayRef<Operation *> ops) {
  SmallVector<Operation *> lifted;
  for (Operation *op : ops)
    if (Operation *ancestor = block.findAncestorOpInBlock(*op))
      lifted.push_back(ancestor);
  llvm::sort(lifted,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return lifted;
}

/// Returns the ops of `block` that may access the root of `buffer`, in order.
static SmallVector<Operation *> getAccessesIn(Block &block, Value buffer) {
  Value root = getRootBuffer(buffer);
  SmallVector<Operation *> accesses = getAccesses(root);
  if (root.getDefiningOp<memref::GetGlobalOp>())
    block.walk([&](CallOp call) { accesses.push_back(call); });
  return liftTo(block, accesses);
}

/// Whether `op` is a kernel that can write `output` over `buffer`, because it
/// touches that storage only to read the element that it is about to write.
static bool canWriteOver(Operation *op, Value output, Value buffer) {
  auto kernel = dyn_cast<KernelOp>(op);
  if (!kernel || !llvm::is_contained(kernel.getOutputs(), output))
    return false;
  return llvm::all_of(kernel->getOpOperands(), [&](OpOperand &operand) {
    return getRootBuffer(operand.get()) != getRootBuffer(buffer) ||
           (isSameView(operand.get(), buffer) &&
            llvm::is_contained(kernel.getInPlace(),
                               operand.getOperandNumber()));
  });
}

//===----------------------------------------------------------------------===//
// Forwarding copies
//===----------------------------------------------------------------------===//

/// Turns a copy from a reshape into a copy to the opposite reshape.
static void moveReshapesToTarget(CopyOp copy) {
  OpBuilder builder(copy);
  while (copy.getSource().hasOneUse()) {
    Operation *reshape = copy.getSource().getDefiningOp();
    TypedValue<MemRefType> target = copy.getTarget();
    Value reshaped;
    if (auto collapse = dyn_cast_if_present<memref::CollapseShapeOp>(reshape))
      reshaped = memref::ExpandShapeOp::create(
          builder, copy.getLoc(), collapse.getSrcType().getShape(), target,
          collapse.getReassociationIndices());
    else if (auto expand = dyn_cast_if_present<memref::ExpandShapeOp>(reshape);
             expand && memref::CollapseShapeOp::isGuaranteedCollapsible(
                           target.getType(), expand.getReassociationIndices()))
      reshaped = memref::CollapseShapeOp::create(
          builder, copy.getLoc(), target, expand.getReassociationIndices());
    else
      return;
    copy->setOperands({reshape->getOperand(0), reshaped});
    reshape->erase();
  }
}

/// Collects the ops that must move for `value` to be available
/// before `point`. Fails if one of them cannot move.
static LogicalResult findOpsToHoist(Value value, Operation *point,
                                    SetVector<Operation *> &ops) {
  // An address takes a few ops; a long chain is not worth following.
  constexpr size_t kMaxOps = 64;
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || op->getBlock() != point->getBlock() ||
        op->isBeforeInBlock(point) || !ops.insert(op))
      continue;
    if (ops.size() > kMaxOps || op == point || op->getNumRegions() != 0 ||
        (!isMemoryEffectFree(op) && !isa<memref::AllocOp>(op)))
      return failure();
    llvm::append_range(pending, op->getOperands());
  }
  return success();
}

static void forwardCopy(CopyOp copy) {
  moveReshapesToTarget(copy);
  Value source = copy.getSource(), target = copy.getTarget();
  Block &block = *copy->getBlock();
  auto alloc = source.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != &block || mayEscape(source) ||
      getRootBuffer(target) == source)
    return;
  // Views and calls fix the layout of their operand.
  if (source.getType() != target.getType() &&
      !llvm::all_of(source.getUsers(), llvm::IsaPred<CopyOp, KernelOp>))
    return;

  SmallVector<Operation *> accesses = getAccessesIn(block, source);
  if (accesses.back() != copy)
    return;
  Operation *first = accesses.front();
  for (Operation *other : getAccessesIn(block, target)) {
    bool isMeanwhile =
        !other->isBeforeInBlock(first) && other->isBeforeInBlock(copy);
    if (isMeanwhile && !(other == first && canWriteOver(first, source, target)))
      return;
  }

  Operation *firstUser =
      liftTo(block, llvm::to_vector(source.getUsers())).front();
  SetVector<Operation *> hoisted;
  if (failed(findOpsToHoist(target, firstUser, hoisted)))
    return;
  for (Operation *op : liftTo(block, hoisted.getArrayRef()))
    op->moveBefore(firstUser);
  copy.erase();
  source.replaceAllUsesWith(target);
  alloc.erase();
}

void exg::forwardCopies(GraphOp graph) {
  SmallVector<CopyOp> copies;
  graph.walk([&](CopyOp copy) { copies.push_back(copy); });
  llvm::for_each(copies, forwardCopy);
}

//===----------------------------------------------------------------------===//
// Reusing inputs
//===----------------------------------------------------------------------===//

/// Whether `buffer` covers a whole allocation made in the block of `kernel`.
static bool isLocalAllocation(Value buffer, KernelOp kernel) {
  auto alloc = getRootBuffer(buffer).getDefiningOp<memref::AllocOp>();
  return alloc && alloc->getBlock() == kernel->getBlock() &&
         !mayEscape(alloc) && alloc.getType().hasStaticShape() &&
         alloc.getType().getNumElements() ==
             cast<ShapedType>(buffer.getType()).getNumElements();
}

static void reuseDyingInput(KernelOp kernel, Value output) {
  Block &block = *kernel->getBlock();
  if (!output.getDefiningOp<memref::AllocOp>() ||
      !isLocalAllocation(output, kernel) ||
      liftTo(block, llvm::to_vector(output.getUsers())).front() != kernel)
    return;
  for (int64_t position : kernel.getInPlace()) {
    Value input = kernel.getInputs()[position];
    if (input.getType() == output.getType() &&
        isLocalAllocation(input, kernel) &&
        getAccessesIn(block, input).back() == kernel &&
        canWriteOver(kernel, output, input))
      return output.replaceAllUsesWith(input);
  }
}

void exg::reuseDyingInputs(GraphOp graph) {
  SmallVector<KernelOp> kernels;
  graph.walk([&](KernelOp kernel) { kernels.push_back(kernel); });
  for (KernelOp kernel : kernels)
    for (Value output : kernel.getOutputs())
      reuseDyingInput(kernel, output);
}
