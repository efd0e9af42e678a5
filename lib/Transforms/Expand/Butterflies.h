//===- Butterflies.h - Transforming many signals side by side ---*- C++ -*-===//
//
// Stockham's form of the fast Fourier transform takes a *step* for each small
// factor of the length, its *radix*. A step is one elementwise generic, whose
// body is a *butterfly*: it turns that many numbers, and transforms them. Its
// indexing puts them in their next places, so that no step is needed to reorder
// them.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_BUTTERFLIES_H
#define EXG_TRANSFORMS_EXPAND_BUTTERFLIES_H

#include "Transforms/Expand/SequenceBuilder.h"
#include <complex>

namespace mlir::exg {

/// Returns `exp(-2 pi i * steps / period)`, exactly at each quarter turn.
std::complex<double> getRoot(int64_t steps, int64_t period);

/// Whether `length` has only small factors.
bool hasButterflies(int64_t length);

/// Transforms `signal`, of the shape [2, outer, length, inner].
Value transformByButterflies(SequenceBuilder &builder, Value signal);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_BUTTERFLIES_H
