//===- WinogradChoice.cpp - Where Winograd's algorithm pays ---------------===//

#include "Transforms/Layout/WinogradChoice.h"

#include "Analysis/Constants.h"
#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "Target/Target.h"
#include "exg/IR/Dialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Endian.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;

static constexpr int64_t kTaps = WinogradMatrices::kTaps;

namespace {
struct Problem {
  int64_t batch, height, width, features, channels;
  /// Where the filter has the next element along each of its dimensions.
  int64_t rowStride, columnStride, channelStride, featureStride;

  int64_t countTiles(int64_t size) const {
    return batch * llvm::divideCeil(height, size) *
           llvm::divideCeil(width, size);
  }
};
} // namespace

static std::optional<Problem> readProblem(const Convolution &convolution) {
  linalg::GenericOp op = convolution.op;
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  if (type.getRank() != 4 || op.getRank(convolution.image) != 4 ||
      op.getRank(convolution.filter) != 4 ||
      !convolution.isPlainSumOfProducts() || !type.getElementType().isF32())
    return std::nullopt;
  AffineMap result = getIdentityAccess(type);
  AffineMap image = getAccess(*convolution.image, result),
            filter = getAccess(*convolution.filter, result);
  if (image.getNumDims() != 7)
    return std::nullopt;
  AffineExpr row, column, channel, feature, unused;
  bindDims(op.getContext(), unused, unused, unused, feature, row, column,
           channel);
  ArrayRef<AffineExpr> at = result.getResults();
  if (image != simplifyAffineMap(AffineMap::get(
                   7, 0, {at[0], at[1] + row, at[2] + column, channel},
                   op.getContext())))
    return std::nullopt;

  ArrayRef<int64_t> filterShape = op.getShape(convolution.filter);
  SmallVector<int64_t> allStrides = computeStrides(filterShape), extents,
                       strides;
  for (AffineExpr loop : {row, column, channel, feature}) {
    std::optional<unsigned> dim = filter.getResultPosition(loop);
    if (!dim)
      return std::nullopt;
    extents.push_back(filterShape[*dim]);
    strides.push_back(allStrides[*dim]);
  }
  Extents shape = findShape(op.getResult(0));
  if (extents[0] != kTaps || extents[1] != kTaps || type.isDynamicDim(3) ||
      findShape(convolution.image->get()) !=
          Extents{shape[0], shape[1] + kTaps - 1, shape[2] + kTaps - 1,
                  extents[2]})
    return std::nullopt;
  auto sizes = llvm::map_to_vector(
      shape, [](const Extent &extent) { return estimate(extent); });
  return Problem{sizes[0],   sizes[1],   sizes[2],   sizes[3],  extents[2],
                 strides[0], strides[1], strides[2], strides[3]};
}

/// Estimates the cycles with tiles of `size` results a side. A size of one
/// stands for the direct convolution.
static double estimateCycles(const Problem &problem, int64_t size,
                             const TargetDescription &target) {
  // Weights come from memory, though partly while the products run. The
  // transforms make about three passes each, through the outer cache.
  constexpr double kWeightsPerCycle = 2, kTransformedPerCycle = 0.8;
  double productsPerCycle = 2.0 * target.vectorBytes / sizeof(float);
  double samples = (size + kTaps - 1) * (size + kTaps - 1);
  double weights = samples * problem.channels * problem.features;
  double tiles = problem.countTiles(size);
  double transformed =
      size == 1 ? 0 : samples * tiles * (problem.channels + problem.features);
  return weights * tiles / productsPerCycle + weights / kWeightsPerCycle +
         transformed / kTransformedPerCycle;
}

/// Sets `largest` to the largest magnitude in the result.
static ElementsAttr transformFilter(const Problem &problem,
                                    const WinogradMatrices &matrices,
                                    ElementsAttr filter, float &largest) {
  SmallVector<char> scratch;
  const char *bytes = getBytes(filter, scratch).data();
  int64_t samples = matrices.samples,
          plane = problem.channels * problem.features;
  auto transform = [&](int64_t pair, MutableArrayRef<char> result) {
    int64_t first = pair / problem.features * problem.channelStride +
                    pair % problem.features * problem.featureStride;
    auto getTap = [&](int64_t row, int64_t column) {
      return llvm::support::endian::read<float>(
          bytes + sizeof(float) * (first + row * problem.rowStride +
                                   column * problem.columnStride),
          llvm::endianness::native);
    };
    for (auto [column, across] : llvm::enumerate(matrices.filter)) {
      std::array<double, kTaps> rows{};
      for (int64_t tap : llvm::seq(kTaps * kTaps))
        rows[tap / kTaps] +=
            across[tap % kTaps] * getTap(tap / kTaps, tap % kTaps);
      for (auto [row, down] : llvm::enumerate(matrices.filter)) {
        float value =
            std::inner_product(rows.begin(), rows.end(), down.begin(), 0.0);
        largest =
            std::max(largest, std::isnan(value) ? INFINITY : std::abs(value));
        std::memcpy(
            &result[sizeof(float) * ((column * samples + row) * plane + pair)],
            &value, sizeof(float));
      }
    }
  };
  return createResource(
      filter.getShapedType().clone(
          {samples, samples, problem.channels, problem.features}),
      "winograd", [&](MutableArrayRef<char> result) {
        for (int64_t pair : llvm::seq(plane))
          transform(pair, result);
      });
}

std::optional<WinogradChoice> WinogradChoice::make(Operation *op,
                                                   WinogradTiles tiles,
                                                   ScratchBudget &budget) {
  // A smaller gain is not worth the larger weights and the rounding.
  constexpr double kLeastSpeedup = 1.25;
  std::optional<Convolution> convolution = Convolution::find(op);
  ElementsAttr filter;
  if (!convolution ||
      !matchPattern(convolution->filter->get(), m_Constant(&filter)) ||
      !hasBytes(filter))
    return std::nullopt;
  std::optional<Problem> problem = readProblem(*convolution);
  if (!problem)
    return std::nullopt;
  auto cycles = [&](int64_t size) {
    return estimateCycles(*problem, size, TargetDescription::of(op));
  };
  WinogradMatrices matrices(
      tiles == WinogradTiles::Any && cycles(4) < cycles(2) ? 4 : 2);
  int64_t transformedBytes = sizeof(float) * matrices.samples *
                             matrices.samples *
                             problem->countTiles(matrices.results) *
                             (problem->channels + problem->features);
  if (cycles(matrices.results) * kLeastSpeedup >= cycles(1) ||
      !budget.trySpend(2 * transformedBytes))
    return std::nullopt;

  float largest = 1;
  ElementsAttr transformed =
      transformFilter(*problem, matrices, filter, largest);
  if (std::isinf(largest))
    return std::nullopt;
  double gain = WinogradMatrices::getGain(matrices.input) *
                WinogradMatrices::getGain(matrices.output);
  float limit = std::numeric_limits<float>::max() /
                (2 * gain * gain * largest * problem->channels);
  return WinogradChoice{*convolution, matrices, transformed, limit};
}
