//===- AppendInPlace.cpp - Growing a tensor in its store ------------------===//
//
// An append (Analysis/Appends.h) builds the longer tensor, and then stows all
// of it. This pass makes it update the store that holds the shorter one
// instead, so that it writes only the new part.
//
// That must follow the guards of indices, which go by the tensor's own sizes.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Appends.h"
#include "Analysis/Shapes.h"
#include "IR/Carries.h"
#include "Transforms/DeadOps.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_APPENDINPLACEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Lets the users of `value` that follow `stow` read it from `store`.
static void readFromStore(OpBuilder &builder, Value value, Value store,
                          Operation *stow) {
  TensorSpec held = TensorSpec::of(value);
  Location loc = value.getLoc();
  Value view =
      UnitSlice(builder, loc, held).extract(builder, loc, held.type, store);
  value.replaceUsesWithIf(view, [&](OpOperand &use) {
    Operation *user = stow->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return user && stow->isBeforeInBlock(user);
  });
}

/// Makes `update` one of `store`, and returns its result.
static Value retarget(Operation *update, Value store) {
  OpOperand *updated = getUpdatedOperand(update);
  if (isLoop(update)) {
    Carry carry = getCarries(update).front();
    carry.arguments.front().setType(store.getType());
    retarget(carry.forwarded.front()->get().getDefiningOp(),
             carry.arguments.front());
  }
  updated->set(store);
  update->getResult(0).setType(store.getType());
  return update->getResult(0);
}

/// Adds the updates that hold checks, and so are never dead, to `checking`.
static void appendInPlace(tensor::InsertSliceOp stow,
                          SetVector<Operation *> &checking) {
  std::optional<Append> append = Append::find(stow);
  if (!append || !haveSameShape(append->store, stow))
    return;
  IRRewriter rewriter(stow);
  Value store = append->store;
  for (Operation *update : append->updates) {
    store = retarget(rewriter.clone(*update), store);
    if (!isMemoryEffectFree(update))
      checking.insert(update);
  }
  if (!append->updates.empty())
    readFromStore(rewriter, skipTensorCasts(stow.getSource()), store, stow);
  rewriter.replaceAllUsesWith(stow, store);
}

namespace {
struct AppendInPlace : exg::impl::AppendInPlacePassBase<AppendInPlace> {
  void runOnOperation() override {
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      SetVector<Operation *> checking;
      graph.walk(
          [&](tensor::InsertSliceOp op) { appendInPlace(op, checking); });
      eraseDeadOps(graph);
      for (Operation *update : llvm::reverse(checking))
        if (update->use_empty())
          update->erase();
      eraseDeadOps(graph);
    }
  }
};
} // namespace
