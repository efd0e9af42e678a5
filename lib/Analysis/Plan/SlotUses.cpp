//===- SlotUses.cpp - Where the checker finds slots in use ----------------===//

#include "Analysis/Plan/SlotUses.h"

#include "Analysis/Calls.h"
#include "IR/Values.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the values that control flow passes `use` on to, if it is such an
/// operand.
static std::optional<SmallVector<Value>> getReceivers(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto jump = dyn_cast<BranchOpInterface>(op))
    if (auto argument = jump.getSuccessorBlockArgument(use.getOperandNumber()))
      return SmallVector<Value>{*argument};
  auto branch = dyn_cast<RegionBranchOpInterface>(
      op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op);
  if (!branch)
    return std::nullopt;
  RegionBranchSuccessorMapping inputs;
  branch.getSuccessorOperandInputMapping(inputs);
  return inputs.lookup(&use);
}

/// Whether `op` has no use for the contents of the buffers that it takes.
static bool isBlind(Operation *op) {
  return isa<AfterOp, memref::DimOp, memref::RankOp>(op) ||
         (isMemoryEffectFree(op) && llvm::any_of(op->getResults(), isBuffer));
}

bool SlotUseFinder::isFrame(OpOperand &use) const {
  return use.getOperandNumber() >=
         numArguments.lookup_or(getCalleeName(use.getOwner()), UINT_MAX);
}

SmallVector<Operation *>
SlotUseFinder::findUsers(Value buffer, SetVector<Value> &aliases) const {
  SmallVector<Operation *> users;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (std::optional<SmallVector<Value>> receivers = getReceivers(use)) {
        aliases.insert_range(*receivers);
        continue;
      }
      bool isPassedOn =
          isa<AfterOp>(user)
              ? use.getOperandNumber() == 0
              : !isFrame(use) && !unreturned.contains({getCalleeName(user),
                                                       use.getOperandNumber()});
      for (Value result : user->getResults())
        if (isPassedOn && isBuffer(result) &&
            !hasEffect<MemoryEffects::Allocate>(user, result))
          aliases.insert(result);
      if (!isBlind(user))
        users.push_back(user);
      // Two addresses differ only while both buffers are there.
      if (isa<memref::ExtractAlignedPointerAsIndexOp>(user))
        llvm::append_range(users, user->getUsers());
    }
  }
  return users;
}

static bool isTerminator(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>();
}

LogicalResult SlotUseFinder::add(SlotOp slot, DominanceInfo &dominance,
                                 SlotUses &uses) const {
  SetVector<Value> aliases;
  SmallVector<Operation *> users = findUsers(slot, aliases);
  if (Operation **exit = llvm::find_if(users, isTerminator);
      exit != users.end())
    return (*exit)->emitOpError(
        "passes a slot on, which the plan cannot follow");
  if (llvm::any_of(aliases, [&](Value alias) {
        return isa<BlockArgument>(alias) &&
               dominance.properlyDominates(alias, slot);
      }))
    return slot.emitOpError(
        "is carried around a loop to where it is made again");

  Operation *home = slot;
  for (Operation *user : users)
    while (!home->getParentRegion()->isAncestor(user->getParentRegion()))
      home = home->getParentOp();
  uses.homes[slot] = home->getBlock();
  for (Operation *user : users) {
    for (Operation *holder = user;; holder = holder->getParentOp()) {
      auto &[first, last] = uses.spans[holder->getBlock()][slot];
      first = first && first->isBeforeInBlock(holder) ? first : holder;
      last = last && holder->isBeforeInBlock(last) ? last : holder;
      if (holder->getParentRegion() == home->getParentRegion())
        break;
    }
  }
  return success();
}

LogicalResult SlotUseFinder::checkIsLastUse(ReclaimOp reclaim) const {
  SetVector<Value> aliases;
  for (Operation *user : findUsers(reclaim.getBuffer(), aliases))
    if (reclaim->isBeforeInBlock(
            reclaim->getBlock()->findAncestorOpInBlock(*user)))
      return user->emitOpError("uses an input that has been reclaimed");
  return success();
}

FailureOr<SlotUses> SlotUseFinder::find(FunctionOpInterface function) {
  SlotUses uses;
  DominanceInfo dominance;
  if (function
          .walk([&](SlotOp slot) {
            return WalkResult(add(slot, dominance, uses));
          })
          .wasInterrupted())
    return failure();
  numArguments[function.getNameAttr()] = function.getNumArguments();
  if (function.isExternal())
    return uses;
  for (ReclaimOp reclaim : function.front().getOps<ReclaimOp>())
    if (failed(checkIsLastUse(reclaim)))
      return failure();
  for (BlockArgument argument : function.getArguments())
    if (SetVector<Value> aliases;
        isBuffer(argument) &&
        llvm::none_of(findUsers(argument, aliases), isTerminator))
      unreturned.insert({function.getNameAttr(), argument.getArgNumber()});
  return uses;
}
