//===- Stacking.h - Offsets for sizes that are known on entry ---*- C++ -*-===//
//
// Two buffers *conflict* if they are live at the same time. A *stacking order*
// says, for each conflict, which buffer lies below. A buffer's offset is then
// the highest end of those below it, so the plan is right at every size:
//
//   a below b, a below c   =>   offset(b) = offset(c) = size(a)
//
// The order is read from a packing at sample sizes. Other sizes may leave gaps,
// but never overlaps.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_PLANNING_STACKING_H
#define EXG_PLANNING_STACKING_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

struct Stacking {
  /// Returns the size of the arena, for the sizes of `buffers`.
  int64_t getHeight(llvm::ArrayRef<Buffer> buffers) const;

  /// Each buffer follows those below it.
  llvm::SmallVector<unsigned, 0> order;
  /// For each buffer, those that it rests on. It lies above the others that it
  /// must by way of these.
  llvm::SmallVector<llvm::SmallVector<unsigned, 2>, 0> below;
};

/// The buffers at one choice of sizes, none of which is zero.
using Sample = llvm::SmallVector<Buffer, 0>;

/// Packs each sample, and returns the order that wastes the least in the sample
/// that suits it worst.
Stacking stack(llvm::ArrayRef<Sample> samples,
               const PackingOptions &options = {});

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_STACKING_H
