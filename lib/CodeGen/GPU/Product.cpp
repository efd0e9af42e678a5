//===- Product.cpp - Reductions that are sums of products -----------------===//

#include "CodeGen/GPU/Product.h"

#include "Analysis/Indexing.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::exg;

static bool isHalf(Type type) { return type.isF16() || type.isBF16(); }

bool Product::usesTensorCores() const { return isHalf(getFactorType()); }

Type Product::getSumType() const {
  Type type = getFactorType();
  return isHalf(type) ? Float32Type::get(type.getContext()) : type;
}

/// Returns the multiplication whose results `reduction` adds up.
static Operation *findMultiplication(linalg::GenericOp reduction) {
  Operation *sum = findAssociativeCombiner(reduction);
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(sum))
    return nullptr;
  bool isFirst = sum->getOperand(0) == reduction.getRegionOutputArgs().front();
  Operation *term = sum->getOperand(isFirst ? 1 : 0).getDefiningOp();
  return isa_and_present<arith::MulFOp, arith::MulIOp>(term) &&
                 term->getBlock() == sum->getBlock()
             ? term
             : nullptr;
}

/// Returns the dimensions of `space` along which `factor` varies, if it comes
/// from the reduction's inputs by arithmetic alone.
static std::optional<llvm::SmallBitVector>
findVaryingDims(const KernelSpace &space, Value factor) {
  linalg::GenericOp reduction = space.reduction;
  llvm::SmallBitVector dims(space.extents.size());
  SetVector<Value> needed;
  needed.insert(factor);
  for (unsigned next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    Operation *op = value.getDefiningOp();
    if (value.getParentBlock() != reduction.getBody())
      continue;
    if (isa_and_present<linalg::IndexOp, tensor::ExtractOp>(op))
      return std::nullopt;
    if (op) {
      needed.insert_range(op->getOperands());
      continue;
    }
    AffineMap access =
        getAccess(*reduction.getMatchingOpOperand(cast<BlockArgument>(value)),
                  space.reductionAccess);
    dims |= getUnusedDimsBitVector(access).flip();
  }
  return dims;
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

/// Takes the factors before they are widened to f32, if both are half floats.
static void keepNarrow(Value &left, Value &right) {
  auto first = left.getDefiningOp<arith::ExtFOp>();
  auto second = right.getDefiningOp<arith::ExtFOp>();
  if (first && second && left.getType().isF32() &&
      isHalf(first.getIn().getType()) &&
      first.getIn().getType() == second.getIn().getType())
    std::tie(left, right) = std::pair(first.getIn(), second.getIn());
}

std::optional<Product> Product::find(const KernelWork &work) {
  constexpr int64_t kMinSide = 16, kMinDepth = 8;
  const KernelSpace &space = work.space;
  Operation *multiplication = space.reduction && work.isVectorizable
                                  ? findMultiplication(space.reduction)
                                  : nullptr;
  if (!multiplication)
    return std::nullopt;
  Product product;
  product.left.value = multiplication->getOperand(0);
  product.right.value = multiplication->getOperand(1);
  auto leftDims = findVaryingDims(space, product.left.value);
  auto rightDims = findVaryingDims(space, product.right.value);
  if (!leftDims || !rightDims)
    return std::nullopt;

  for (auto [dim, extent] : llvm::enumerate(space.extents)) {
    if (extent == 1)
      continue;
    FlatDims *side = &product.batch;
    if (space.isReductionDim(dim))
      side = &product.depth;
    else if (leftDims->test(dim) != rightDims->test(dim))
      side = leftDims->test(dim) ? &product.left.own : &product.right.own;
    side->dims.push_back(dim);
    side->extent *= extent;
  }
  if (std::min(product.left.own.extent, product.right.own.extent) < kMinSide ||
      product.depth.extent < kMinDepth || product.batch.extent == 0)
    return std::nullopt;

  if (product.left.own.dims.back() > product.right.own.dims.back())
    std::swap(product.left, product.right);
  keepNarrow(product.left.value, product.right.value);
  for (Factor *factor : {&product.left, &product.right})
    factor->liesAlongDepth = liesAlongDepth(work, factor->own.dims.back(),
                                            product.depth.dims.back());
  return product;
}
