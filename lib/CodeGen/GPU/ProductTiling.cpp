//===- ProductTiling.cpp - Deciding the tiles of a product ----------------===//
//
// A large tile loads less for each product, and a small one gives more blocks
// to keep the multiprocessors busy. Each tiling of a short list gets an
// estimate of its cycles, as the slowest of arithmetic, loads and latency in
// each step, and the least wins.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/ProductTiling.h"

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

int64_t ProductTiling::countBlocks(const Product &product) const {
  return product.batch.extent *
         llvm::divideCeil(product.left.own.extent, rows) *
         llvm::divideCeil(product.right.own.extent, columns);
}

int64_t ProductTiling::countSlices() const {
  if (threadRows == 0)
    return 1;
  return kBlockThreads * threadRows * threadColumns / (rows * columns);
}

static double estimateCycles(const Product &product,
                             const ProductTiling &tiling) {
  constexpr double kTensorCoreProductsPerCycle = 512;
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
      llvm::divideCeil(tiling.countBlocks(product), kMultiprocessors);
  double steps = llvm::divideCeil(product.depth.extent, tiling.depth);
  return steps * std::max(kLoadCycles, waves * std::max(arithmetic, loads));
}

ProductTiling ProductTiling::choose(const Product &product) {
  ArrayRef<ProductTiling> candidates = kRegisterTilings;
  if (product.usesTensorCores())
    candidates = kTensorCoreTilings;
  // The sums of the largest tile would not fit in registers.
  else if (getElementBytes(product.getSumType()) > 4)
    candidates = candidates.drop_front();
  return *llvm::min_element(
      candidates, [&](const ProductTiling &a, const ProductTiling &b) {
        return estimateCycles(product, a) < estimateCycles(product, b);
      });
}
