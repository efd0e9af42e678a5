//===- PlaceAdmissions.cpp - When each condition is tested ----------------===//
//
// A barrier goes right behind the sizes that it tests, ahead of all tensors
// that have them. Canonicalization may then take the condition for granted in
// those too, as it does when it makes a producer static because of its user.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/PlaceAdmissions.h"

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/Structure.h"
#include "IR/OpenDims.h"
#include "Transforms/Expand/FailingBlocks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

bool exg::followsFromShapes(Value scalar) {
  return isKnownOnEntry(
      scalar, [](Value argument) { return getOpenDim(argument) != nullptr; });
}

static bool canBeTestedOnEntry(AdmitOp op) {
  for (auto branch = op->getParentOfType<IfOp>(); branch;
       branch = branch->getParentOfType<IfOp>())
    if (!followsFromShapes(branch.getCondition()))
      return false;
  // That would refuse every call.
  if (isInLoopOverData(op) && foldScalar(op.getCondition()) == 0)
    return false;
  return llvm::all_of(op.getOperands(), followsFromShapes);
}

static void excuseOtherArms(AdmitOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    auto branch = dyn_cast<IfOp>(region->getParentOp());
    if (!branch)
      continue;
    Value isThen = arith::ConstantIntOp::create(
        builder, region == &branch.getThenRegion(), 1);
    Value isSkipped =
        arith::XOrIOp::create(builder, branch.getCondition(), isThen);
    op.getConditionMutable().set(
        arith::OrIOp::create(builder, op.getCondition(), isSkipped));
  }
}

/// Returns `op` and the arithmetic in its block that it needs, in order.
static SmallVector<Operation *> findComputation(Operation *op) {
  SetVector<Operation *> needed;
  needed.insert(op);
  for (size_t next = 0; next < needed.size(); ++next)
    for (Value operand : needed[next]->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && source->getBlock() == op->getBlock() &&
          canRunOnEntry(source))
        needed.insert(source);
  auto ops = llvm::to_vector_of<Operation *>(needed);
  llvm::sort(ops, std::mem_fn(&Operation::isBeforeInBlock));
  return ops;
}

static void moveUp(AdmitOp op) {
  SmallVector<Operation *> ops = findComputation(op);
  Operation *place = &op->getBlock()->front();
  for (Operation *member : ops) {
    for (Value operand : member->getOperands()) {
      Operation *source = operand.getDefiningOp();
      // It follows the `exg.extent` that reports that capacity as outgrown.
      if (isa_and_present<CapacityOp>(source))
        return;
      if (source && source->getBlock() == op->getBlock() &&
          !canRunOnEntry(source) && !source->isBeforeInBlock(place))
        place = source->getNextNode();
    }
  }
  // Of two that fail, the first is more likely to name the cause.
  while (place != op && (isa<AdmitOp>(place) || canRunOnEntry(place)))
    place = place->getNextNode();
  llvm::erase_if(
      ops, [&](Operation *member) { return !place->isBeforeInBlock(member); });
  for (Operation *member : ops)
    member->moveBefore(place);
}

SmallVector<AdmitOp> exg::placeAdmissions(GraphOp graph) {
  SmallVector<AdmitOp> onEntry, barriers;
  DenseMap<Value, SmallVector<Block *, 1>> tested;
  graph.walk<WalkOrder::PreOrder>([&](AdmitOp op) {
    SmallVector<Block *, 1> &blocks = tested[op.getCondition()];
    if (foldScalar(op.getCondition()).value_or(0) != 0 ||
        llvm::any_of(blocks, [&](Block *block) {
          return isWithin(op->getBlock(), block);
        })) {
      op.erase();
      return WalkResult::skip();
    }
    blocks.push_back(op->getBlock());
    (canBeTestedOnEntry(op) ? onEntry : barriers).push_back(op);
    return WalkResult::advance();
  });
  llvm::for_each(onEntry, excuseOtherArms);
  llvm::for_each(barriers, moveUp);
  return onEntry;
}
