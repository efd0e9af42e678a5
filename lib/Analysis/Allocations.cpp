//===- Allocations.cpp - The memory that a function needs -----------------===//
//
// On buffers, the allocations are in the IR. On tensors they are a guess at
// what Bufferize will do: a view shares the buffer of its source, and an update
// or a loop's result that of the tensor it starts from. Constants, variables,
// empty tensors and updates of a carry need none.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Allocations.h"

#include "Analysis/Bounds.h"
#include "Analysis/Estimates.h"
#include "Analysis/Plan/Arenas.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

std::optional<int64_t> exg::weigh(Value shaped) {
  if (auto slot = shaped.getDefiningOp<SlotOp>())
    return getStatedBytes(slot);
  if (std::optional<int64_t> bytes = findMostBytes(shaped))
    return bytes;
  auto type = cast<ShapedType>(shaped.getType());
  bool isInGraph = shaped.getParentRegion()->getParentOfType<GraphOp>();
  return isInGraph && canHaveByteSize(type)
             ? std::optional(estimateBytes(shaped))
             : std::nullopt;
}

SmallVector<Allocation, 0> exg::findAllocations(const BufferAliases &aliases) {
  SmallVector<Allocation, 0> allocations;
  for (const BufferAliases::Root &root : aliases.getRoots())
    if (isa_and_present<memref::AllocOp, SlotOp>(root.value.getDefiningOp()))
      if (std::optional<int64_t> bytes = weigh(root.value))
        allocations.push_back({root.value, *bytes, root.accesses});
  return allocations;
}

/// Returns the tensor whose buffer `result` is likely to take over, or null.
static Value findUpdated(OpResult result) {
  Operation *op = result.getOwner();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op);
      loop && loop.getInits().size() == op->getNumResults())
    return loop.getInits()[result.getResultNumber()];
  auto update = dyn_cast<DestinationStyleOpInterface>(op);
  return update && !isa<KernelOp>(op) ? update.getTiedOpOperand(result)->get()
                                      : nullptr;
}

SmallVector<Allocation, 0> exg::findAllocations(Operation *function,
                                                const TensorAliases &aliases) {
  SmallVector<Allocation, 0> allocations;
  DenseMap<Value, size_t> positions;
  auto add = [&](OpResult tensor) {
    Operation *op = tensor.getOwner();
    std::optional<int64_t> bytes = weigh(tensor);
    Value updated = findUpdated(tensor);
    updated = updated ? aliases.getOrigin(updated) : nullptr;
    size_t position = positions.lookup_or(updated, allocations.size());
    bool isCarry = isa_and_present<BlockArgument>(updated) &&
                   updated.getParentBlock()->getParentOp() != function;
    if (!bytes || isCarry) {
      positions[tensor] = SIZE_MAX;
      return;
    }
    positions[tensor] = position;
    if (position == SIZE_MAX)
      return;
    if (position == allocations.size())
      allocations.push_back({tensor, *bytes, {op}});
    for (OpOperand *use : aliases.getUses(tensor))
      allocations[position].accesses.push_back(use->getOwner());
  };
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!op->hasTrait<OpTrait::ConstantLike>() &&
        !isa<ReadOp, tensor::EmptyOp>(op))
      for (OpResult result : op->getResults())
        if (isa<TensorType>(result.getType()) &&
            aliases.getOrigin(result) == result)
          add(result);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  llvm::erase_if(allocations, [](const Allocation &allocation) {
    return llvm::any_of(allocation.accesses, llvm::IsaPred<ReturnOp>);
  });
  return allocations;
}

SmallVector<Allocation, 0> exg::findAllocations(Operation *function) {
  SmallVector<Allocation, 0> allocations =
      findAllocations(BufferAliases(function));
  allocations.append(findAllocations(function, TensorAliases(function)));
  return allocations;
}
