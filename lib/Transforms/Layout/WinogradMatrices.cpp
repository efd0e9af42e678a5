//===- WinogradMatrices.cpp - The transforms of minimal filtering ---------===//

#include "Transforms/Layout/WinogradMatrices.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using namespace mlir;
using namespace mlir::exg;

/// Returns `size` coefficients of the monic polynomial with `roots`, the
/// constant one first.
static SmallVector<double> expandRoots(ArrayRef<double> roots, int64_t size) {
  SmallVector<double> coefficients(size, 0);
  coefficients.front() = 1;
  for (double root : roots)
    for (int64_t power = size - 1; power >= 0; --power)
      coefficients[power] = (power == 0 ? 0 : coefficients[power - 1]) -
                            root * coefficients[power];
  return coefficients;
}

/// This is Toom-Cook interpolation, at some points and at infinity.
WinogradMatrices::WinogradMatrices(int64_t results)
    : results(results), samples(results + kTaps - 1), output(results) {
  // Pairing 2 with -1/2 rounds less than pairing it with -2.
  static constexpr std::array kPoints = {0.0, 1.0, -1.0, 2.0, -0.5};
  ArrayRef<double> points = ArrayRef(kPoints).take_front(samples - 1);
  for (double point : points) {
    SmallVector<double> others(points);
    llvm::erase(others, point);
    input.push_back(expandRoots(others, samples));
    double scale = 1;
    for (double other : others)
      scale /= point - other;
    filter.push_back({scale, scale * point, scale * point * point});
    for (auto [power, row] : llvm::enumerate(output))
      row.push_back(std::pow(point, power));
  }
  input.push_back(expandRoots(points, samples));
  filter.push_back({0, 0, 1});
  for (SmallVector<double> &row : output)
    row.push_back(&row == &output.back() ? 1 : 0);
}

double WinogradMatrices::getGain(const Matrix &matrix) {
  double gain = 0;
  for (ArrayRef<double> row : matrix)
    gain = std::max(gain, llvm::sum_of(llvm::map_range(
                              row, [](double x) { return std::abs(x); })));
  return gain;
}
