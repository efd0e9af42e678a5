//===- PlanFunction.h - The arenas of one function --------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_PLANFUNCTION_H
#define EXG_TRANSFORMS_PLAN_PLANFUNCTION_H

#include "Transforms/Plan/Candidates.h"
#include "Transforms/Plan/Tiers.h"

namespace mlir::exg {

/// Replaces the `candidates` of `function` by slots of one arena for each
/// memory space. `tiers` choose the space of each that `mayMove`.
LogicalResult planFunction(FunctionOpInterface function,
                           const Candidates &candidates,
                           const CandidateFinder &finder, Tiers &tiers,
                           function_ref<bool(memref::AllocOp)> mayMove,
                           bool reclaimsInputs);

/// Whether the arena for `candidates` would have no static size.
bool needsOpenArena(const Candidates &candidates);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_PLANFUNCTION_H
