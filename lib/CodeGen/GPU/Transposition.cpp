//===- Transposition.cpp - Tiles for inputs that lie in another order -----===//

#include "CodeGen/GPU/Transposition.h"

#include "CodeGen/GPU/Machine.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

using Order = Transposition::Order;

/// Dimensions that `access` ignores come first.
static Order findOrder(const KernelSpace &space, const TensorAccess &access) {
  auto order = llvm::to_vector(llvm::seq(space.numParallelDims));
  auto getDistance = [&](unsigned dim) {
    int64_t stride = std::abs(getStride(access, dim));
    return stride == 0 || space.extents[dim] == 1 ? INT64_MAX : stride;
  };
  llvm::stable_sort(order, [&](unsigned a, unsigned b) {
    return getDistance(a) > getDistance(b);
  });
  return order;
}

/// Counts the elements in a row that need one stretch of memory, if the space
/// is gone through in `order`.
static int64_t measureRun(const KernelSpace &space, const TensorAccess &access,
                          ArrayRef<unsigned> order) {
  int64_t run = 1, span = 1;
  for (unsigned dim : llvm::reverse(order)) {
    int64_t stride = std::abs(getStride(access, dim));
    if (space.extents[dim] != 1 && stride > span)
      break;
    run *= space.extents[dim];
    span += stride * (space.extents[dim] - 1);
  }
  return run;
}

/// Enlarges `tile` until it has `wanted` elements in a row, in `order`.
static void lengthen(const KernelSpace &space, ArrayRef<unsigned> order,
                     int64_t wanted, MutableArrayRef<int64_t> tile) {
  for (unsigned dim : llvm::reverse(order)) {
    int64_t size = llvm::bit_ceil<uint64_t>(wanted);
    if (!space.isOpen(dim))
      size = std::min(size, space.extents[dim]);
    tile[dim] = std::max(tile[dim], size);
    wanted = llvm::divideCeil(wanted, size);
  }
}

std::optional<Transposition> Transposition::find(const KernelWork &work) {
  constexpr int64_t kMinRun = 16, kMinElements = 4 * nvidia::kBlockThreads;
  constexpr int64_t kMaxBytes = 40 << 10;
  const KernelSpace &space = work.space;
  // A pad reads its input by itself.
  if (space.reduction ||
      llvm::any_of(space.accesses, [](const TensorAccess &access) {
        return access.tensor.getDefiningOp<tensor::PadOp>();
      }))
    return std::nullopt;

  Transposition found;
  found.order = findOrder(space, work.memoryAccesses.back());
  found.tile.assign(space.numParallelDims, 1);
  lengthen(space, found.order, nvidia::kWarpSize, found.tile);
  int64_t bytes = 0;
  const TensorAccess *inMemory = work.memoryAccesses.begin();
  for (const TensorAccess &access : space.accesses) {
    if (!isa<BlockArgument>(access.tensor))
      continue;
    const TensorAccess &load = *inMemory++;
    Order own = findOrder(space, load);
    int64_t run = measureRun(space, load, found.order);
    if (run >= kMinRun || run >= measureRun(space, load, own) ||
        !isLinear(access.map) ||
        getUnusedDimsBitVector(access.map).count() >
            getUnusedDimsBitVector(space.resultAccess).count())
      continue;
    lengthen(space, own, nvidia::kWarpSize, found.tile);
    found.inputs.push_back({access, own});
    bytes += getElementBytes(getElementTypeOrSelf(access.tensor));
  }
  if (found.inputs.empty())
    return std::nullopt;

  for (unsigned dim : llvm::reverse(found.order))
    while (llvm::product_of(found.tile) < kMinElements &&
           2 * found.tile[dim] <= space.extents[dim])
      found.tile[dim] *= 2;
  if (llvm::product_of(found.tile) * bytes > kMaxBytes)
    return std::nullopt;
  return found;
}

Extent Transposition::countTiles(const KernelSpace &space) const {
  Extent count = 1;
  for (auto [extent, size] : llvm::zip_equal(space.exactExtents, tile))
    count = count * extent.ceilDiv(size);
  return count;
}
