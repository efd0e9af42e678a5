//===- Merge.h - Making two views one ---------------------------*- C++ -*-===//
//
// A *merge* puts all of one allocation, the *guest*, into a view of another
// buffer, the *host*. That view is the guest's *place*. Copies between the two
// then do nothing, and go:
//
//   %t = memref.alloc()
//   f(outs %t)                            =>    f(outs %row)
//   memref.copy %t, %row
//
// The guest's users must accept the strides of the place, the offset of the
// place must be known before the first of them, and the host must be writable
// if the guest is written. Last, the two must not interfere (Conflicts.h),
// which moving some ops may bring about (Reorder.h).
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_MERGE_H
#define EXG_TRANSFORMS_BUFFERIZE_MERGE_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Why something cannot be done, as a clause, or nothing if it can.
using Obstacle = std::optional<std::string>;

enum class MergeGoal {
  /// Ops may be reordered for it, and callers be made to donate an input.
  SaveCopy,
  SaveBuffer,
};

/// Puts the buffer of one view into the other view, so that the two hold the
/// same elements. At `site` they are known to have one shape. Leaves all as it
/// was if that is not possible.
Obstacle tryMerge(Model &model, View &source, View &target, Step &site,
                  MergeGoal goal);

/// Whether `a` and `b` can be in one rotation. Its storage returns to one
/// anchor with one copy; more anchors would need a permutation at run time.
bool canRotateTogether(Buffer &a, Buffer &b);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_MERGE_H
