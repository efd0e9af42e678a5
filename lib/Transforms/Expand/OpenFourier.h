//===- OpenFourier.h - The Fourier transform of an open length --*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_OPENFOURIER_H
#define EXG_TRANSFORMS_EXPAND_OPENFOURIER_H

#include "Transforms/Expand/SequenceBuilder.h"

namespace mlir::exg {

/// `parts` are the real and the imaginary one, in `f32` or `f64`. `axis` is the
/// last but one.
SmallVector<Value> transformOpenLength(SequenceBuilder &builder,
                                       ValueRange parts, int64_t axis);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_OPENFOURIER_H
