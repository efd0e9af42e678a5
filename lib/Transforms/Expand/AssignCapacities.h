//===- AssignCapacities.h - A capacity for each size from data --*- C++ -*-===//
//
// Each `exg.extent` ends up with a bound that is known on entry. That is, in
// order of preference: the capacity of the bound that it states; what follows
// from the sizes that share its `exg.capacity`; a bound that the user has
// given; or a new argument of the entry point.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_ASSIGNCAPACITIES_H
#define EXG_TRANSFORMS_EXPAND_ASSIGNCAPACITIES_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Gives each `exg.extent` without a bound a capacity, and merges the
/// capacities that are to be one.
void shareCapacities(GraphOp graph);

/// Replaces each `exg.capacity`.
LogicalResult assignCapacities(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_ASSIGNCAPACITIES_H
