//===- ShortLoops.h - Unrolling the short loops in others -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_REGISTERS_SHORTLOOPS_H
#define EXG_TRANSFORMS_REGISTERS_SHORTLOOPS_H

#include "Transforms/Registers/Choice.h"

namespace mlir::exg {

/// Unrolls the loops of `region` that have few trips, lie in another, and index
/// small tensors, whose places then become constants. Returns whether it did.
bool unrollShortLoops(Region &region, bool isRepeated, const Packing &packing,
                      const RegisterLimits &limits);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_SHORTLOOPS_H
