//===- WinogradChoice.cpp - Where Winograd's algorithm pays ---------------===//

#include "Transforms/Layout/WinogradChoice.h"

#include "Analysis/Constants.h"
#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "Target/Target.h"
#include "Transforms/Expand/SequenceBuilder.h"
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
  /// The planes of the result and of the image, over the batch and the depth.
  int64_t planes, imagePlanes;
  int64_t height, width, features, channels, depthTaps;
  /// Where the filter has the next element along each of its dimensions.
  int64_t depthStride, rowStride, columnStride, channelStride, featureStride;

  int64_t countWeights() const { return depthTaps * channels * features; }
  /// Returns the elements, of the image and of the result, in one sample of a
  /// row of tiles.
  int64_t countRowElements(int64_t size) const {
    return llvm::divideCeil(width, size) *
           (imagePlanes * channels + planes * features);
  }
};
} // namespace

static std::optional<Problem> readProblem(const Convolution &convolution) {
  linalg::GenericOp op = convolution.op;
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  int64_t rank = type.getRank();
  if (rank < 4 || rank > 5 || op.getRank(convolution.image) != rank ||
      op.getRank(convolution.filter) != rank || type.isDynamicDim(rank - 1) ||
      !convolution.isPlainSumOfProducts() || !type.getElementType().isF32())
    return std::nullopt;
  AffineMap result = getIdentityAccess(type);
  AffineMap image = getAccess(*convolution.image, result),
            filter = getAccess(*convolution.filter, result);
  int64_t numLoops = image.getNumDims();
  if (numLoops < rank + 3 || numLoops >= 2 * rank)
    return std::nullopt;

  // The loops of the filter, as the fields of a problem have them.
  SmallVector<AffineExpr> loops =
      getLoops(op.getContext(), rank, numLoops - rank);
  if (loops.size() == 3)
    loops.insert(loops.begin(), getAffineConstantExpr(0, op.getContext()));
  loops.push_back(getAffineDimExpr(rank - 1, op.getContext()));
  ArrayRef<int64_t> filterShape = op.getShape(convolution.filter);
  SmallVector<int64_t> allStrides = computeStrides(filterShape), extents,
                       strides;
  for (AffineExpr loop : loops) {
    std::optional<unsigned> dim = filter.getResultPosition(loop);
    if (!dim && loop != 0)
      return std::nullopt;
    extents.push_back(dim ? filterShape[*dim] : 1);
    strides.push_back(dim ? allStrides[*dim] : 0);
  }

  Extents shape = findShape(op.getResult(0)), imageShape = shape;
  SmallVector<AffineExpr> window(result.getResults());
  for (int64_t dim : llvm::seq<int64_t>(1, rank - 1)) {
    window[dim] = window[dim] + loops[dim + 4 - rank];
    imageShape[dim] = imageShape[dim] + (extents[dim + 4 - rank] - 1);
  }
  window.back() = loops[3];
  imageShape.back() = extents[3];
  if (extents[1] != kTaps || extents[2] != kTaps ||
      findShape(convolution.image->get()) != imageShape ||
      image != simplifyAffineMap(
                   AffineMap::get(numLoops, 0, window, op.getContext())))
    return std::nullopt;
  return Problem{estimate(multiplyAll(ArrayRef(shape).drop_back(3))),
                 estimate(multiplyAll(ArrayRef(imageShape).drop_back(3))),
                 estimate(shape[rank - 3]),
                 estimate(shape[rank - 2]),
                 extents[4],
                 extents[3],
                 extents[0],
                 strides[0],
                 strides[1],
                 strides[2],
                 strides[3],
                 strides[4]};
}

/// Estimates the cycles with tiles of `size` results a side. A size of one
/// stands for the direct convolution.
static double estimateCycles(const Problem &problem, int64_t size,
                             const TargetDescription &target) {
  // Weights come from memory, though partly while the products run. The
  // transforms work in the cache, and the passes before and after them do not.
  constexpr double kWeightsPerCycle = 2, kCyclesPerTransformedVector = 3,
                   kPassedPerCycle = 3;
  double lanes = 1.0 * target.vectorBytes / sizeof(float);
  double samples = (size + kTaps - 1) * (size + kTaps - 1);
  double rows = llvm::divideCeil(problem.height, size);
  double tiles = rows * problem.planes * llvm::divideCeil(problem.width, size);
  double weights = samples * problem.countWeights();
  double cycles = weights * tiles / (2 * lanes) + weights / kWeightsPerCycle;
  if (size == 1)
    return cycles;
  return cycles +
         1.0 * problem.height * problem.countRowElements(1) / kPassedPerCycle +
         samples * rows * problem.countRowElements(size) / lanes *
             kCyclesPerTransformedVector;
}

/// A band should stay in the cache, but each reads all weights again. Of those
/// near that size, one that divides the rows leaves none to compute in vain.
static std::optional<int64_t> chooseBandRows(const Problem &problem,
                                             const WinogradMatrices &matrices,
                                             const TargetDescription &target) {
  int64_t sampleBytes = matrices.samples * matrices.samples * sizeof(float);
  int64_t wanted =
      std::max(2 * target.secondLevelCacheBytes * target.threads / sampleBytes,
               problem.countWeights()) /
      std::max<int64_t>(problem.countRowElements(matrices.results), 1);
  int64_t rows = llvm::divideCeil(problem.height, matrices.results);
  wanted = std::max<int64_t>(wanted, 1);
  if (2 * wanted > rows)
    return std::nullopt;
  auto candidates = llvm::to_vector(
      llvm::seq_inclusive(wanted - wanted / 3, wanted + wanted / 2));
  return *llvm::min_element(candidates, [&](int64_t a, int64_t b) {
    return std::pair(llvm::mod(-rows, a), std::abs(a - wanted)) <
           std::pair(llvm::mod(-rows, b), std::abs(b - wanted));
  });
}

/// Sets `largest` to the largest magnitude in the result.
static ElementsAttr transformFilter(const Problem &problem,
                                    const WinogradMatrices &matrices,
                                    ElementsAttr filter, float &largest) {
  SmallVector<char> scratch;
  const char *bytes = getBytes(filter, scratch).data();
  int64_t samples = matrices.samples, plane = problem.countWeights();
  auto transform = [&](int64_t pair, MutableArrayRef<char> result) {
    int64_t line = pair / problem.features;
    int64_t first = line / problem.channels * problem.depthStride +
                    line % problem.channels * problem.channelStride +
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
            &result[sizeof(float) * ((row * samples + column) * plane + pair)],
            &value, sizeof(float));
      }
    }
  };
  return createResource(
      filter.getShapedType().clone({samples * samples, problem.depthTaps,
                                    problem.channels, problem.features}),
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
  TargetDescription target = TargetDescription::of(op);
  auto cycles = [&](int64_t size) {
    return estimateCycles(*problem, size, target);
  };
  WinogradMatrices matrices(
      tiles == WinogradTiles::Any && cycles(4) < cycles(2) ? 4 : 2);
  std::optional<int64_t> bandRows = chooseBandRows(*problem, matrices, target);
  int64_t bandBytes =
      sizeof(float) * matrices.samples * matrices.samples *
      bandRows.value_or(llvm::divideCeil(problem->height, matrices.results)) *
      problem->countRowElements(matrices.results);
  if (cycles(matrices.results) * kLeastSpeedup >= cycles(1) ||
      !budget.trySpend(bandBytes + estimateBytes(op->getResult(0))))
    return std::nullopt;

  float largest = 1;
  ElementsAttr transformed =
      transformFilter(*problem, matrices, filter, largest);
  if (std::isinf(largest))
    return std::nullopt;
  double gain = WinogradMatrices::getGain(matrices.input) *
                WinogradMatrices::getGain(matrices.output);
  float limit =
      std::numeric_limits<float>::max() /
      (2 * gain * gain * largest * problem->channels * problem->depthTaps);
  return WinogradChoice{*convolution, matrices, transformed, limit, bandRows};
}
