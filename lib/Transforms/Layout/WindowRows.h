//===- WindowRows.h - A row of a window as one run of bytes -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_WINDOWROWS_H
#define EXG_TRANSFORMS_LAYOUT_WINDOWROWS_H

#include "Analysis/Convolution.h"
#include "Transforms/Layout/ScratchBudget.h"

namespace mlir::exg {

/// Makes the taps of a row and the channels one loop, if `convolution`
/// multiplies bytes and has too few channels to fill quads. Returns whether it
/// did.
bool joinWindowRows(const Convolution &convolution, ScratchBudget &budget);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_WINDOWROWS_H
