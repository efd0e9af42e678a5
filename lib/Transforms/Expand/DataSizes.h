//===- DataSizes.h - Numbers from data that are used as sizes ---*- C++ -*-===//
//
// Extents are reasoned about as if arithmetic never wrapped, and each needs a
// capacity. Neither holds for a number that was read from data. So before an op
// takes one for a size, it passes through an `exg.extent`.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_DATASIZES_H
#define EXG_TRANSFORMS_EXPAND_DATASIZES_H

#include "Analysis/Extent.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

class DataSizes {
public:
  /// Makes the sizes that `op` states follow from sizes. Ops must be seen in
  /// order, after what they use has been expanded.
  void check(RewriterBase &rewriter, Operation *op);

private:
  SmallVector<std::pair<Extent, ExtentOp>> checked;
};

/// Adds the pattern that removes an `exg.extent` whose count is a size already.
void populateExtentRemoval(RewritePatternSet &patterns);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_DATASIZES_H
