//===- Estimates.h - Numbers for extents that are open ----------*- C++ -*-===//
//
// Code is right at every size, but is tuned for one. Where a decision needs a
// number, it takes the extent at an assumed size of each open dimension.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_ESTIMATES_H
#define EXG_ANALYSIS_ESTIMATES_H

#include "Analysis/Extent.h"

namespace mlir::exg {

/// What is assumed of the open dimensions, within their bounds.
enum class Assume : uint8_t { Small, Typical, Large };

/// A loop's counter is taken at its first value. The result is not negative.
int64_t estimate(const Extent &extent, Assume size = Assume::Typical);

/// Gives an open dimension at least two elements, so that it is not taken for
/// one that needs no loop.
int64_t estimateTrips(const Extent &extent, Assume size = Assume::Typical);

/// These are exact for a static shape, and at most `kMaxBufferBytes`.
int64_t estimateElements(Value shaped, Assume size = Assume::Typical);
int64_t estimateBytes(Value shaped, Assume size = Assume::Typical);

/// Returns the value of `scalar` if it folds to a constant.
std::optional<int64_t> foldScalar(Value scalar);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_ESTIMATES_H
