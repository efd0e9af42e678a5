//===- BufferAliases.cpp - Buffers and their views ------------------------===//

#include "Analysis/BufferAliases.h"

#include "Analysis/Structure.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

Value exg::getRootBuffer(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
    buffer = view.getViewSource();
  return buffer;
}

/// Visits the uses of `root` and of all that may alias it, except those that
/// only form an alias. A terminator that takes it out of its block is a use.
static void visitAccesses(Value root, function_ref<void(Operation *)> visit) {
  SetVector<Value> aliases;
  aliases.insert(root);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      bool isExit = user->hasTrait<OpTrait::IsTerminator>();
      Operation *owner = isExit ? user->getParentOp() : user;
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (view && view.getViewSource() == use.get()) {
        aliases.insert(view.getViewDest());
      } else if (exg::isStructured(owner) &&
                 !(isExit && user->getBlock() == root.getParentBlock())) {
        for (const exg::Channel &channel : exg::getChannels(owner))
          if (llvm::is_contained(channel.sources, &use))
            aliases.insert_range(channel.targets);
      } else if (!isa<exg::AfterOp>(user) || !user->use_empty()) {
        visit(user);
      }
    }
  }
}

SmallVector<Operation *> exg::getAccesses(Value root) {
  SmallVector<Operation *> accesses;
  visitAccesses(root, [&](Operation *op) { accesses.push_back(op); });
  return accesses;
}

bool exg::mayEscape(Value root) {
  return llvm::any_of(getAccesses(root), [](Operation *op) {
    if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op))
      return !metadata.getBaseBuffer().use_empty();
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>) &&
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<VectorType>))
      return true;
    if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
      return !llvm::all_of(op->getUsers(), llvm::IsaPred<arith::CmpIOp>);
    // An op that neither reads nor writes must want the address.
    return !isa<CallOp>(op) && !hasEffect<MemoryEffects::Read>(op) &&
           !hasEffect<MemoryEffects::Write>(op);
  });
}
