//===- SlotUses.h - Where the checker finds slots in use --------*- C++ -*-===//

#ifndef EXG_ANALYSIS_PLAN_SLOTUSES_H
#define EXG_ANALYSIS_PLAN_SLOTUSES_H

#include "exg/IR/Ops.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {

/// The checker's own account of aliases and uses. It shares no code with the
/// planner's, so that one fault cannot hide in both.
struct SlotUses {
  /// The first and the last op of a block that is or holds a use.
  using Span = std::pair<Operation *, Operation *>;
  DenseMap<Block *, llvm::MapVector<SlotOp, Span>> spans;
  /// For each slot, the block from which on it may be in use. It is in the
  /// innermost region that holds the slot and all its uses.
  DenseMap<SlotOp, Block *> homes;
};

class SlotUseFinder {
public:
  /// Callees should come first. Fails, with a diagnostic, if a slot goes where
  /// it cannot be followed.
  FailureOr<SlotUses> find(FunctionOpInterface function);

private:
  /// Returns the ops that use `buffer`, among them the terminators that let it
  /// go.
  SmallVector<Operation *> findUsers(Value buffer,
                                     SetVector<Value> &aliases) const;
  bool isFrame(OpOperand &use) const;
  LogicalResult checkIsLastUse(ReclaimOp reclaim) const;
  LogicalResult add(SlotOp slot, DominanceInfo &dominance,
                    SlotUses &uses) const;

  DenseMap<StringAttr, unsigned> numArguments;
  /// The functions and positions of the arguments that are not returned.
  DenseSet<std::pair<StringAttr, unsigned>> unreturned;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_SLOTUSES_H
