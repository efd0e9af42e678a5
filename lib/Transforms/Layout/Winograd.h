//===- Winograd.h - Convolutions with fewer products ------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_WINOGRAD_H
#define EXG_TRANSFORMS_LAYOUT_WINOGRAD_H

#include "Transforms/Layout/WinogradChoice.h"

namespace mlir::exg {

/// Replaces the convolution by transforms around a batch of matrix products.
void applyWinograd(const WinogradChoice &choice);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_WINOGRAD_H
