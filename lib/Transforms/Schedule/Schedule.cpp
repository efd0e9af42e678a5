//===- Schedule.cpp - The Schedule phase ----------------------------------===//

#include "Analysis/TensorAliases.h"
#include "IR/Carries.h"
#include "IR/Sizes.h"
#include "Planning/Ordering.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Estimates what `op` allocates; constants and views cost nothing.
static int64_t getAllocatedBytes(Operation &op, const TensorAliases &aliases) {
  if (op.hasTrait<OpTrait::ConstantLike>() || isa<tensor::EmptyOp>(op))
    return 0;
  int64_t bytes = 0;
  for (Value result : op.getResults()) {
    auto type = dyn_cast<TensorType>(result.getType());
    if (type && hasByteSize(type) && aliases.getOrigin(result) == result)
      bytes += getByteSize(type);
  }
  return bytes;
}

/// States the order of `block` as a problem with one step for each op.
static SmallVector<planning::Step> getSteps(Block &block,
                                            const TensorAliases &aliases) {
  SmallVector<planning::Step> steps;
  // Holds only the ops before the current one, so no step refers forward.
  DenseMap<Operation *, unsigned> ids;
  auto link = [&](SmallVector<unsigned> &list, Operation *op) {
    if (auto found = ids.find(op); found != ids.end())
      list.push_back(found->second);
  };

  Operation *lastEffect = nullptr;
  for (Operation &op : block) {
    planning::Step &step = steps.emplace_back();
    step.bytes = getAllocatedBytes(op, aliases);
    if (!isMemoryEffectFree(&op))
      link(step.predecessors, std::exchange(lastEffect, &op));
    op.walk([&](Operation *nested) {
      for (OpOperand &operand : nested->getOpOperands()) {
        Value value = operand.get();
        link(step.predecessors, value.getDefiningOp());
        auto after = dyn_cast<AfterOp>(nested);
        auto ordered = value.getDefiningOp<AfterOp>();
        if ((ordered && ordered.getTied()) ||
            (after && after.getTied() && value != after.getValue()))
          link(step.tied, value.getDefiningOp());
        if (after || !isa<TensorType>(value.getType()) ||
            value.getDefiningOp<tensor::EmptyOp>())
          continue;
        link(step.reads, aliases.getOrigin(value).getDefiningOp());
        // A read that slipped behind an update would force a copy.
        if (aliases.isOverwritten(operand))
          for (OpOperand *use : aliases.getUses(value))
            link(step.predecessors,
                 block.findAncestorOpInBlock(*use->getOwner()));
      }
    });
    ids[&op] = steps.size() - 1;
  }
  return steps;
}

namespace {
struct Schedule : exg::impl::SchedulePassBase<Schedule> {
  void runOnOperation() override {
    TensorAliases aliases(getOperation());
    getOperation().walk([&](Block *block) {
      Operation *parent = block->getParentOp();
      if (!isa<GraphOp, IfOp>(parent) && !isLoop(parent))
        return;
      auto ops = llvm::to_vector(llvm::make_pointer_range(*block));
      for (unsigned id : planning::findOrder(getSteps(*block, aliases)))
        ops[id]->moveBefore(block, block->end());
    });
  }
};
} // namespace
