//===- ShelfOrder.h - Checking that shelves in use are apart ----*- C++ -*-===//
//
// The offsets of shelves are computed on entry, so no numbers can be compared.
// But shelves are apart at every size if they form a *chain*, in which each
// lies above the one before. A shelf follows those below it in the IR, so that
// gives its place in the chain, and only its two neighbours need a test.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_PLAN_SHELFORDER_H
#define EXG_ANALYSIS_PLAN_SHELFORDER_H

#include "exg/IR/Ops.h"
#include <map>

namespace mlir::exg {

/// The shelves that hold something at one moment.
class ShelfOrder {
public:
  /// Fails, with a diagnostic, unless the shelf of `slot` fits into the chain.
  /// These do nothing for a slot that has no shelf.
  LogicalResult occupy(SlotOp slot, Operation *at);
  void release(SlotOp slot);

private:
  struct IsLower {
    bool operator()(ShelfOp a, ShelfOp b) const;
  };

  /// The slots in use on each.
  std::map<ShelfOp, SmallVector<SlotOp, 1>, IsLower> shelves;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_SHELFORDER_H
