//===- PairSums.h - Weights that cannot saturate 16 bits --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_PAIRSUMS_H
#define EXG_TRANSFORMS_LAYOUT_PAIRSUMS_H

#include "Analysis/DotProduct.h"

namespace mlir::exg {

/// Gives the product `kPairsFitAttrName` if its weights, which are not packed
/// yet, allow that or nearly do.
void fitPairs(const DotProduct &dot);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_PAIRSUMS_H
