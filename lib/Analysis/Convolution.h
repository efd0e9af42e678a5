//===- Convolution.h - A generic that slides a filter -----------*- C++ -*-===//

#ifndef EXG_ANALYSIS_CONVOLUTION_H
#define EXG_ANALYSIS_CONVOLUTION_H

#include "Analysis/Contraction.h"

namespace mlir::exg {

/// A contraction of two inputs, of which one is read through a window. It may
/// have any rank, layout, strides and groups, and scales beside its inputs.
struct Convolution : Contraction {
  static std::optional<Convolution> find(Operation *op);

  OpOperand *image, *filter;
  AffineMap imageMap, filterMap, resultMap;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CONVOLUTION_H
