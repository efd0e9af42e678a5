//===- PlacementChecker.h - Verifying a placement ---------------*- C++ -*-===//

#ifndef EXG_PLANNING_PLACEMENTCHECKER_H
#define EXG_PLANNING_PLACEMENTCHECKER_H

#include "Planning/Placement.h"

namespace mlir::exg::planning {

/// Whether each buffer has a tier that it may have, and each tier with a
/// capacity a valid packing within that. It shares no logic with the solver.
bool isValidPlacement(const PlacementProblem &problem,
                      const Placement &placement);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PLACEMENTCHECKER_H
