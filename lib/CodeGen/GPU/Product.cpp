//===- Product.cpp - Reductions that are sums of products -----------------===//

#include "CodeGen/GPU/Product.h"

#include "Analysis/Contraction.h"

using namespace mlir;
using namespace mlir::exg;

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

bool Product::usesTensorCores() const { return isHalf(getFactorType()); }

Type Product::getSumType() const {
  Type type = getFactorType();
  return isHalf(type) ? Float32Type::get(type.getContext()) : type;
}

/// Returns the dimensions of `space` along which `factor` varies.
static llvm::SmallBitVector findVaryingDims(const KernelSpace &space,
                                            const Contraction &contraction,
                                            const Contraction::Factor &factor) {
  AffineMap loops = contraction.nest.getLoopsAt(space.reductionAccess);
  llvm::SmallBitVector others = ~factor.loops;
  return getUnusedDimsBitVector(loops.dropResults(others)).flip();
}

/// Compares the strides of the loads that vary along the factor's own side.
static bool liesAlongDepth(const KernelWork &work, unsigned ownDim,
                           unsigned depthDim) {
  int64_t votes = 0;
  for (const TensorAccess &access : work.memoryAccesses)
    if (depthDim < access.map.getNumDims() &&
        access.map.isFunctionOfDim(ownDim) &&
        access.map.isFunctionOfDim(depthDim))
      votes += std::abs(getStride(access, depthDim)) <
                       std::abs(getStride(access, ownDim))
                   ? 1
                   : -1;
  return votes > 0;
}

std::optional<Product> Product::find(const KernelWork &work) {
  constexpr int64_t kMinSide = 16, kMinDepth = 8;
  const KernelSpace &space = work.space;
  std::optional<Contraction> contraction = Contraction::find(space.reduction);
  if (!contraction || contraction->factors.empty() || !work.isVectorizable ||
      space.isOpen())
    return std::nullopt;
  Product product;
  product.left.value = contraction->factors[0].value;
  product.right.value = contraction->factors[1].value;
  llvm::SmallBitVector leftDims =
      findVaryingDims(space, *contraction, contraction->factors[0]);
  llvm::SmallBitVector rightDims =
      findVaryingDims(space, *contraction, contraction->factors[1]);

  for (auto [dim, extent] : llvm::enumerate(space.extents)) {
    if (extent == 1)
      continue;
    FlatDims *side = &product.batch;
    if (space.isReductionDim(dim))
      side = &product.depth;
    else if (leftDims.test(dim) != rightDims.test(dim))
      side = leftDims.test(dim) ? &product.left.own : &product.right.own;
    side->dims.push_back(dim);
    side->extent *= extent;
  }
  if (std::min(product.left.own.extent, product.right.own.extent) < kMinSide ||
      product.depth.extent < kMinDepth || product.batch.extent == 0)
    return std::nullopt;

  if (product.left.own.dims.back() > product.right.own.dims.back())
    std::swap(product.left, product.right);
  for (Factor *factor : {&product.left, &product.right})
    factor->liesAlongDepth = liesAlongDepth(work, factor->own.dims.back(),
                                            product.depth.dims.back());
  return product;
}
