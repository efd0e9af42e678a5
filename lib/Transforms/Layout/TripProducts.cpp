//===- TripProducts.cpp - The products that need no carry -----------------===//
//
// A forward walk over the body finds the pure ops that need no carry, and of
// those the ones that *vary* with the counter. A varying product is worth
// batching if it has few rows and its weights do not vary. A backward walk
// collects what those products need, and the bytes to hold it for all trips.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/TripProducts.h"

#include "Analysis/Indexing.h"
#include "Analysis/RegisterTiling.h"
#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "IR/Sizes.h"
#include "IR/Values.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::exg;

static SetVector<Value> getUsedValues(Operation *op) {
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

/// Whether `op`, which uses some of `varying`, can run for all trips at once.
static bool canBatch(Operation *op, const DenseSet<Value> &varying) {
  auto isVaryingTensor = [&](Value value) {
    return isTensor(value) && varying.contains(value);
  };
  auto isVaryingScalar = [&](Value value) {
    return !isTensor(value) && varying.contains(value);
  };
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return op->getResult(0).getType().isIntOrIndexOrFloat() &&
           op->getNumRegions() == 0 &&
           (isa<tensor::ExtractOp>(op) ||
            llvm::none_of(op->getOperands(), isTensor)) &&
           llvm::none_of(op->getOperands(), isVaryingTensor);
  if (!hasByteSize(type))
    return false;
  if (LoopNest::get(op)) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op->getRegions(), captured);
    return llvm::none_of(captured, isVaryingTensor) &&
           llvm::none_of(op->getOperands(), isVaryingScalar);
  }
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return slice.getSourceType().hasStaticShape() &&
           slice.getStrides().empty() &&
           (!varying.contains(slice.getSource()) || slice.getOffsets().empty());
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op) &&
         op->getNumOperands() == 1;
}

static bool gainsFromBatching(Operation *op, const DenseSet<Value> &varying) {
  // A product with more rows reuses its weights well enough.
  constexpr int64_t kManyRows = 16;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !varying.contains(op->getResult(0)))
    return false;
  std::optional<RegisterTiling> contraction =
      RegisterTiling::choose(generic, TargetDescription::of(op));
  return contraction && contraction->rows < kManyRows &&
         !varying.contains(contraction->weights->get());
}

std::optional<TripProducts> TripProducts::find(ForOp loop,
                                               ScratchBudget &budget) {
  constexpr int64_t kMinTrips = 4;
  // Past the caches, writing and reading the rows costs much of the gain.
  constexpr int64_t kMaxBytes = int64_t{64} << 20;
  std::optional<int64_t> trips = countTrips(loop);
  if (!trips || *trips < kMinTrips || holdsBarrier(loop))
    return std::nullopt;

  TripProducts found{loop, *trips, {}, {}, {loop.getCounter()}};
  Block *body = loop.getBody();
  DenseSet<Value> available = {loop.getCounter()};
  auto isInBody = [&](Value value) { return value.getParentBlock() == body; };
  for (Operation &op : body->without_terminator()) {
    if (op.getNumResults() != 1 || !isPure(&op))
      continue;
    SetVector<Value> used = getUsedValues(&op);
    bool varies = llvm::any_of(
        used, [&](Value value) { return found.varying.contains(value); });
    if (llvm::any_of(used,
                     [&](Value value) {
                       return isInBody(value) && !available.contains(value);
                     }) ||
        (varies && !canBatch(&op, found.varying)))
      continue;
    available.insert(op.getResult(0));
    if (varies)
      found.varying.insert(op.getResult(0));
    if (gainsFromBatching(&op, found.varying))
      found.products.push_back(&op);
  }

  DenseSet<Operation *> needed(llvm::from_range, found.products);
  uint64_t bytes = 0;
  for (Operation &op : llvm::reverse(*body)) {
    if (!needed.contains(&op))
      continue;
    found.ops.push_back(&op);
    for (Value value : getUsedValues(&op))
      needed.insert(value.getDefiningOp());
    auto type = dyn_cast<RankedTensorType>(op.getResult(0).getType());
    if (type && hasByteSize(type) &&
        isa<linalg::GenericOp, tensor::ExtractSliceOp>(op))
      bytes = llvm::SaturatingMultiplyAdd<uint64_t>(
          getByteSize(type),
          found.varying.contains(op.getResult(0)) ? *trips : 1, bytes);
  }
  std::reverse(found.ops.begin(), found.ops.end());
  if (found.products.empty() || bytes > kMaxBytes || !budget.trySpend(bytes))
    return std::nullopt;
  return found;
}
