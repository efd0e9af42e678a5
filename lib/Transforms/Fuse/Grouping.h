//===- Grouping.h - Deciding which ops share a kernel -----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_FUSE_GROUPING_H
#define EXG_TRANSFORMS_FUSE_GROUPING_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// The ops of one future kernel, producers first. Only the results of the last
/// are stored. An op that is cheap to repeat may be in several groups.
using FusionGroup = SmallVector<Operation *>;

/// Returns the groups of `graph`, consumers first.
SmallVector<FusionGroup> findFusionGroups(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_FUSE_GROUPING_H
