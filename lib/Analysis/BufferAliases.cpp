//===- BufferAliases.cpp - Buffers and what may refer to them -------------===//

#include "Analysis/BufferAliases.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether the buffers that the owner of `use` gives are views of it.
static bool formsAlias(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto view = dyn_cast<ViewLikeOpInterface>(op))
    return view.getViewSource() == use.get();
  return isa<SelectLikeOpInterface, memref::ExtractStridedMetadataOp,
             memref::TransposeOp>(op) ||
         (isa<AfterOp>(op) && use.getOperandNumber() == 0);
}

/// Whether the owner of `use` does no more than to read and write it while it
/// runs.
static bool isPlainAccess(OpOperand &use) {
  Operation *op = use.getOwner();
  // Deallocation compares addresses, and so does the return from a trade.
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
    return llvm::all_of(op->getUsers(), llvm::IsaPred<arith::CmpIOp>);
  if (auto dealloc = dyn_cast<bufferization::DeallocOp>(op))
    return !llvm::is_contained(dealloc.getMemrefs(), use.get());
  if (llvm::any_of(op->getResults(), [&](Value result) {
        Type type = result.getType();
        return !type.isIntOrIndexOrFloat() &&
               !isa<VectorType, ComplexType>(type) &&
               !hasEffect<MemoryEffects::Allocate>(op, result);
      }))
    return false;
  // An op that neither reads nor writes must want the address.
  return !hasEffect<MemoryEffects::Free>(op) &&
         (hasEffect<MemoryEffects::Read>(op, use.get()) ||
          hasEffect<MemoryEffects::Write>(op, use.get()));
}

void BufferAliases::trace(Value value, FateOf fateOf, IsNew isNew) {
  unsigned id = roots.size();
  Root &root = roots.emplace_back(Root{value});
  auto reach = [&](ValueRange values) {
    for (Value alias : llvm::make_filter_range(values, isBuffer)) {
      SmallVector<unsigned, 1> &known = rootsOf[alias];
      if (!known.empty() && known.back() == id)
        continue;
      known.push_back(id);
      root.aliases.push_back(alias);
    }
  };
  reach(value);
  for (size_t next = 0; next < root.aliases.size(); ++next) {
    for (OpOperand &use : root.aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (auto channel = channels.find(&use); channel != channels.end()) {
        reach(channel->second);
      } else if (formsAlias(use)) {
        reach(user->getResults());
      } else if (isa<memref::DeallocOp>(user)) {
        root.deallocations.push_back(user);
      } else if (!isa<AfterOp, memref::DimOp, memref::RankOp>(user)) {
        root.accesses.push_back(user);
        if (isa<memref::ExtractAlignedPointerAsIndexOp>(user))
          llvm::append_range(root.accesses, user->getUsers());
        Fate fate = fateOf && isa<CallOpInterface>(user) ? fateOf(use)
                    : isa<CallOpInterface>(user)         ? Fate::Returned
                    : isPlainAccess(use)                 ? Fate::Used
                                                         : Fate::Kept;
        for (OpResult result : user->getResults())
          if (fate == Fate::Returned && !(isNew && isNew(result)))
            reach(result);
        // Being returned is the mildest escape, so it hides no other.
        if (fate == Fate::Kept &&
            !(root.escape && user->hasTrait<OpTrait::ReturnLike>()))
          root.escape = user;
      }
    }
  }
}

BufferAliases::BufferAliases(Operation *function, FateOf fateOf, IsNew isNew)
    : isEntry(isa<GraphOp>(function) && cast<GraphOp>(function).isPublic()) {
  SmallVector<Value> buffers;
  DenseSet<Value> derived;
  auto addChannel = [&](OpOperand &operand, ValueRange targets) {
    if (isBuffer(operand.get())) {
      llvm::append_range(channels[&operand], targets);
      derived.insert_range(targets);
    }
  };
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isView = llvm::any_of(op->getOpOperands(), formsAlias);
    if (!isView)
      llvm::copy_if(op->getResults(), std::back_inserter(buffers), isBuffer);
    if (op != function && op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::copy_if(block.getArguments(), std::back_inserter(buffers),
                      isBuffer);
    if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
      RegionBranchSuccessorMapping inputs;
      branch.getSuccessorOperandInputMapping(inputs);
      for (auto &[operand, targets] : inputs)
        addChannel(*operand, targets);
    } else if (auto jump = dyn_cast<BranchOpInterface>(op)) {
      for (OpOperand &operand : op->getOpOperands())
        if (auto target =
                jump.getSuccessorBlockArgument(operand.getOperandNumber()))
          addChannel(operand, *target);
    }
    return WalkResult::advance();
  });
  for (Value buffer : buffers)
    if (!derived.contains(buffer))
      trace(buffer, fateOf, isNew);
}

/// Whether two different roots are known to be different storage.
static bool areApart(Value a, Value b, bool isInEntry) {
  if (a.getDefiningOp<memref::AllocOp>() || b.getDefiningOp<memref::AllocOp>())
    return true;
  auto first = a.getDefiningOp<memref::GetGlobalOp>();
  auto second = b.getDefiningOp<memref::GetGlobalOp>();
  if (first && second)
    return first.getName() != second.getName();
  // The caller of a subgraph may pass a global, or one buffer twice.
  return isInEntry && (first || isa<BlockArgument>(a)) &&
         (second || isa<BlockArgument>(b));
}

bool BufferAliases::mayShareStorage(Value a, Value b) const {
  for (unsigned first : getRootsOf(a))
    for (unsigned second : getRootsOf(b))
      if (first == second ||
          !areApart(roots[first].value, roots[second].value, isEntry))
        return true;
  return false;
}
