//===- WinogradMatrices.h - The transforms of minimal filtering -*- C++ -*-===//
//
// A filter `g` of three taps gives `m` results from `m + 2` samples `d` with
// `m + 2` products: `output * ((filter * g) . (input * d))`. See Lavin and
// Gray, "Fast Algorithms for Convolutional Neural Networks", CVPR 2016.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_LAYOUT_WINOGRADMATRICES_H
#define EXG_TRANSFORMS_LAYOUT_WINOGRADMATRICES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::exg {

struct WinogradMatrices {
  using Matrix = SmallVector<SmallVector<double>>;
  static constexpr int64_t kTaps = 3;

  /// `results` is 2 or 4.
  explicit WinogradMatrices(int64_t results);

  /// Returns the most by which `matrix` can grow the elements of a vector.
  static double getGain(const Matrix &matrix);

  int64_t results, samples;
  Matrix input, filter, output;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_WINOGRADMATRICES_H
