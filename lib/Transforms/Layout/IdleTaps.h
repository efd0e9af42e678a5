//===- IdleTaps.h - Taps that only ever see padding -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_IDLETAPS_H
#define EXG_TRANSFORMS_LAYOUT_IDLETAPS_H

#include "Analysis/Convolution.h"

namespace mlir::exg {

/// Drops the taps of a constant filter that never meet the image.
void dropIdleTaps(const Convolution &convolution);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_IDLETAPS_H
