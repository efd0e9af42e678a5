//===- PlaceAdmissions.h - When each condition is tested --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_PLACEADMISSIONS_H
#define EXG_TRANSFORMS_EXPAND_PLACEADMISSIONS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Whether the sizes graph, which gets only the open dimensions, can compute
/// `scalar`.
bool followsFromShapes(Value scalar);

/// Returns the admissions of `graph` that can be tested on entry, each excused
/// where its arm does not run. The others become barriers, as early in their
/// blocks as they can be.
SmallVector<AdmitOp> placeAdmissions(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_PLACEADMISSIONS_H
