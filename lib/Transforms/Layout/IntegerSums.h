//===- IntegerSums.h - Products of dequantized tensors ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_INTEGERSUMS_H
#define EXG_TRANSFORMS_LAYOUT_INTEGERSUMS_H

#include "Analysis/Contraction.h"

namespace mlir::exg {

/// Makes `product` one of integers, if both factors are dequantized with scales
/// that stay the same along the depth, and no sum can overflow.
void sumInIntegers(const Contraction &product);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_INTEGERSUMS_H
