//===- Product.cpp - Reductions that are sums of products -----------------===//

#include "CodeGen/GPU/Product.h"

#include "Analysis/Contraction.h"
#include "Analysis/Quantized.h"

using namespace mlir;
using namespace mlir::exg;

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

bool Product::usesTensorCores() const {
  return isHalf(getFactorType()) || multipliesBytes;
}

Type Product::getSumType() const {
  Type type = getFactorType();
  if (multipliesBytes)
    return IntegerType::get(type.getContext(), 32);
  return isHalf(type) ? Float32Type::get(type.getContext()) : type;
}

/// Takes the factors before they are widened to f32, if both are half floats.
static void keepHalves(Product &product) {
  auto left = product.left.value.getDefiningOp<arith::ExtFOp>();
  auto right = product.right.value.getDefiningOp<arith::ExtFOp>();
  if (!left || !right || !left.getType().isF32() ||
      !isHalf(left.getIn().getType()) ||
      left.getIn().getType() != right.getIn().getType())
    return;
  product.left.value = left.getIn();
  product.right.value = right.getIn();
}

/// Takes the factors before they are extended to i32, if both are bytes.
static void keepBytes(Product &product) {
  auto readByte = [](Value factor) {
    std::optional<Quantized> element = Quantized::read(factor);
    return element && element->extended == factor &&
                   element->integer.getType().isInteger(8)
               ? element
               : std::nullopt;
  };
  std::optional<Quantized> left = readByte(product.left.value),
                           right = readByte(product.right.value);
  if (!left || !right)
    return;
  product.multipliesBytes = true;
  product.left.value = left->integer;
  product.left.isUnsigned = left->isUnsigned;
  product.right.value = right->integer;
  product.right.isUnsigned = right->isUnsigned;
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
  keepHalves(product);
  keepBytes(product);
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
