//===- DerivedCapacities.h - What a capacity must be ------------*- C++ -*-===//
//
// The sizes that share a capacity may depend on each other, as those of a carry
// do. Let C be the capacity, and take the most that each size can be under it:
//
//   a size of s, or of max(C, s),     has the *start* s;
//   a size of C + g                   *grows* by g each time that it runs.
//
// Then the largest start, and each growth times its trips, are enough.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_DERIVEDCAPACITIES_H
#define EXG_ANALYSIS_DERIVEDCAPACITIES_H

#include "Analysis/Extent.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Returns nothing if no bound on `sizes` follows from the open dimensions, or
/// only one that may be far too large.
std::optional<Extent> deriveCapacity(CapacityOp capacity,
                                     ArrayRef<ExtentOp> sizes);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_DERIVEDCAPACITIES_H
