//===- ProductTiling.cpp - Deciding the tiles of a product ----------------===//
//
// A large tile loads less for each product, and a small one gives more blocks
// to keep the multiprocessors busy. Each tiling of a short list gets an
// estimate of its cycles, as the slowest of arithmetic, loads and latency in
// each step, and the least wins. Where even small tiles are few, several blocks
// may share the depth of each.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/ProductTiling.h"

#include "Analysis/Estimates.h"
#include "CodeGen/GPU/Machine.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

/// Each side of each tile has at least one full vector for every thread.
static constexpr ProductTiling kRegisterTilings[] = {
    {128, 128, 8, 8, 8}, {128, 64, 16, 8, 4}, {64, 64, 16, 4, 4},
    {64, 32, 32, 4, 4},  {32, 64, 32, 4, 4},  {32, 32, 32, 4, 4},
    {32, 32, 64, 4, 4},  {16, 32, 64, 4, 4},  {16, 16, 64, 4, 4},
    {16, 16, 128, 4, 4}};
static constexpr ProductTiling kTensorCoreTilings[] = {
    {128, 128, 32}, {64, 64, 32}, {32, 32, 64}};

Extent ProductTiling::countTiles(const Product &product) const {
  return product.batch.exact * product.left.own.exact.ceilDiv(rows) *
         product.right.own.exact.ceilDiv(columns) * parts;
}

int64_t ProductTiling::countSlices() const {
  if (threadRows == 0)
    return 1;
  return kBlockThreads * threadRows * threadColumns / (rows * columns);
}

static double estimateCycles(const Product &product,
                             const ProductTiling &tiling) {
  constexpr double kTensorCoreProductsPerCycle = 1024;
  double products = tiling.rows * tiling.columns * tiling.depth;
  double arithmetic = products / kTensorCoreProductsPerCycle;
  // Each value from shared memory takes as long as four products.
  if (tiling.threadRows != 0)
    arithmetic =
        products / kInstructionsPerCycle *
        std::max(1.0, 4.0 / tiling.threadRows + 4.0 / tiling.threadColumns);
  // With all multiprocessors loading, each gets half its rate.
  double loads = 2.0 * (tiling.rows + tiling.columns) * tiling.depth *
                 getElementBytes(product.getFactorType()) / kBytesPerCycle;
  double waves =
      llvm::divideCeil(estimate(tiling.countTiles(product)), kMultiprocessors);
  double steps =
      llvm::divideCeil(product.depth.extent, tiling.depth * tiling.parts);
  return steps * std::max(kLoadCycles, waves * std::max(arithmetic, loads));
}

/// Whether a thread can hold its sums, and the vectors on their way with their
/// addresses.
static bool fitsRegisters(const Product &product, const ProductTiling &tiling) {
  constexpr int64_t kSpareRegisters = 80, kRegistersPerVector = 4;
  int64_t sums = tiling.rows * tiling.columns * tiling.countSlices() *
                 llvm::divideCeil(getElementBytes(product.getSumType()), 4);
  int64_t vectors = tiling.depth * (tiling.rows / product.left.lanes +
                                    tiling.columns / product.right.lanes);
  return sums + vectors * kRegistersPerVector <=
         kSpareRegisters * kBlockThreads;
}

/// Returns how many blocks can share the depth of each tile, with parts that
/// take less memory than the factors.
static int64_t countParts(const Product &product, const ProductTiling &tiling) {
  constexpr int64_t kMinStepsEach = 4;
  int64_t rows = product.left.own.extent, columns = product.right.own.extent;
  return std::max<int64_t>(
      1, std::min({2 * kMultiprocessors / estimate(tiling.countTiles(product)),
                   product.depth.extent / (tiling.depth * kMinStepsEach),
                   product.depth.extent / std::min(rows, columns) / 2}));
}

/// Whether vectors go to shared memory as they are, and so need no register.
static bool isCopied(const Product::Factor &factor) {
  return isa<BlockArgument>(factor.value) &&
         factor.lanes * getElementBytes(factor.value.getType()) == kVectorBytes;
}

ProductTiling ProductTiling::choose(const Product &product) {
  ArrayRef<ProductTiling> all = kRegisterTilings;
  if (product.usesTensorCores())
    all = kTensorCoreTilings;
  SmallVector<ProductTiling> candidates = llvm::filter_to_vector(
      all, [&](const auto &tiling) { return fitsRegisters(product, tiling); });
  if (candidates.empty())
    candidates = {all.back()};
  auto findQuickest = [&] {
    return *llvm::min_element(
        candidates, [&](const ProductTiling &a, const ProductTiling &b) {
          return estimateCycles(product, a) < estimateCycles(product, b);
        });
  };

  ProductTiling best = findQuickest();
  if (product.canSplit) {
    for (ProductTiling &tiling : candidates)
      tiling.parts = countParts(product, tiling);
    // Parts cost a launch and memory, so they must gain much.
    ProductTiling split = findQuickest();
    if (2 * (estimateCycles(product, split) + kLaunchCycles) <
        estimateCycles(product, best))
      best = split;
  }
  // A step on tensor cores is shorter than a load.
  if (product.usesTensorCores() && isCopied(product.left) &&
      isCopied(product.right))
    best.stepsAhead = 2;
  return best;
}
