//===- ZeroPoints.h - Products of bytes without zero points -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_ZEROPOINTS_H
#define EXG_TRANSFORMS_LAYOUT_ZEROPOINTS_H

#include "Analysis/Contraction.h"
#include "Transforms/Layout/ConstantArguments.h"

namespace mlir::exg {

/// Leaves only the multiplication of two bytes in the loops of `product`, with
/// signs that suit the target, if that saves work.
void removeZeroPoints(const Contraction &product,
                      const ConstantArguments &constants);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_ZEROPOINTS_H
