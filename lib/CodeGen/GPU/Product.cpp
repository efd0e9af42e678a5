//===- Product.cpp - Reductions that are sums of products -----------------===//

#include "CodeGen/GPU/Product.h"

#include "Analysis/Capacities.h"
#include "Analysis/Contraction.h"
#include "Analysis/Quantized.h"
#include "Analysis/Sums.h"
#include "CodeGen/GPU/Machine.h"
#include "IR/Sizes.h"

#include <numeric>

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

/// Returns the widest vector along `dim` that suits the accesses for which
/// `counts` holds.
static int64_t chooseLanes(const Product &product, const KernelWork &work,
                           Alignments &alignments, unsigned dim, Type element,
                           function_ref<bool(AffineMap)> counts) {
  int64_t lanes =
      std::min<int64_t>(product.usesTensorCores() ? 8 : 4,
                        nvidia::kVectorBytes / getElementBytes(element));
  for (const TensorAccess &access : work.memoryAccesses)
    if (counts(access.map))
      lanes = std::min(lanes, alignments.countLanes(work, access, dim));
  return work.space.isOpen(dim) ? 1 : std::gcd(lanes, work.space.extents[dim]);
}

static void chooseLoads(Product &product, const KernelWork &work,
                        Alignments &alignments) {
  unsigned numResultDims = work.space.numParallelDims;
  for (Product::Factor *factor : {&product.left, &product.right}) {
    unsigned own = factor->own.dims.back(), depth = product.depth.dims.back();
    factor->liesAlongDepth = liesAlongDepth(work, own, depth);
    factor->lanes = chooseLanes(
        product, work, alignments, factor->liesAlongDepth ? depth : own,
        product.getFactorType(), [&](AffineMap map) {
          return map.getNumDims() > numResultDims && map.isFunctionOfDim(own);
        });
  }
  product.resultLanes =
      chooseLanes(product, work, alignments, product.right.own.dims.back(),
                  product.getSumType(), [&](AffineMap map) {
                    return map.getNumDims() == numResultDims;
                  });
}

static bool canReach(const FlatDims &dims, int64_t extent) {
  return findGreatest(dims.exact).value_or(extent) >= extent;
}

std::optional<Product> Product::find(const KernelWork &work,
                                     Alignments &alignments) {
  constexpr int64_t kMinDepth = 8;
  const KernelSpace &space = work.space;
  linalg::GenericOp reduction = space.reduction;
  std::optional<Contraction> contraction = Contraction::find(reduction);
  if (!contraction || contraction->factors.empty() || !work.isVectorizable)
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
    side->exact = side->exact * space.exactExtents[dim];
  }
  if (!canReach(product.left.own, product.getMinSide()) ||
      !canReach(product.right.own, product.getMinSide()) ||
      !canReach(product.depth, kMinDepth) || product.batch.extent == 0)
    return std::nullopt;

  if (product.left.own.dims.back() > product.right.own.dims.back())
    std::swap(product.left, product.right);
  chooseLoads(product, work, alignments);
  product.canSplit =
      !space.isOpen() && findAssociativeCombiner(reduction) &&
      getElementTypeOrSelf(reduction.getResult(0)) == product.getSumType();
  return product;
}
