//===- Estimates.cpp - Numbers for extents that are open ------------------===//

#include "Analysis/Estimates.h"

#include "Analysis/Shapes.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::exg;

/// For an extent that nothing is known of.
static constexpr int64_t kTypicalExtent = 128;

static int64_t assume(Value unknown, Assume size) {
  constexpr int64_t kSpread = 16;
  OpenDimAttr open = getOpenDim(unknown);
  int64_t typical = open ? open.getTypical() : kTypicalExtent;
  if (size == Assume::Large)
    return (open ? open.getBound() : std::nullopt).value_or(typical * kSpread);
  return size == Assume::Small ? llvm::divideCeil(typical, kSpread) : typical;
}

/// Folds the ops that compute `root`. `lookUp` may give a value outright.
static Attribute fold(Value root, function_ref<Attribute(Value)> lookUp) {
  DenseMap<Value, Attribute> values;
  for (SmallVector<Value> pending{root}; !pending.empty();) {
    Value value = pending.back();
    if (Attribute known = values.lookup_or(value, lookUp(value))) {
      values[pending.pop_back_val()] = known;
      continue;
    }
    Operation *op = value.getDefiningOp();
    if (!op || op->getNumResults() != 1 || op->getNumRegions() != 0 ||
        !value.getType().isIntOrIndexOrFloat())
      return nullptr;
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return values.lookup(operand);
    });
    if (const Attribute *missing = llvm::find(operands, Attribute());
        missing != operands.end()) {
      pending.push_back(op->getOperand(missing - operands.begin()));
      continue;
    }
    // On constants, only the folder of a cast may change its op.
    OwningOpRef<Operation *> copy =
        isa_and_present<arith::ArithDialect>(op->getDialect()) &&
                !isa<CastOpInterface>(op)
            ? nullptr
            : op->clone();
    SmallVector<OpFoldResult> results;
    if (failed((copy ? copy.get() : op)->fold(operands, results)) ||
        results.empty())
      return nullptr;
    auto forwarded = dyn_cast<Value>(results.front());
    if (forwarded && !values.contains(forwarded))
      pending.push_back(forwarded);
    else
      values[value] =
          forwarded ? values.at(forwarded) : cast<Attribute>(results.front());
  }
  return values.at(root);
}

static std::optional<int64_t> toInteger(Attribute number) {
  auto integer = dyn_cast_if_present<IntegerAttr>(number);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

std::optional<int64_t> exg::foldScalar(Value scalar) {
  return toInteger(fold(scalar, [](Value) { return Attribute(); }));
}

static int64_t estimateLeaf(Extent::Leaf leaf, Assume size) {
  if (getOpenDim(leaf.value))
    return assume(leaf.value, size);
  if (isa<BlockArgument>(leaf.value) &&
      isa_and_present<KernelOp>(leaf.value.getParentBlock()->getParentOp()))
    return estimate(seeFromOutside(Extent::of(leaf)), size);
  if (leaf.dim)
    return assume(leaf.value, size);
  if (auto op = leaf.value.getDefiningOp<ExtentOp>(); op && op.getBound())
    return estimate(findExtent(op.getBound()), size);
  auto loop = dyn_cast_if_present<LoopLikeOpInterface>(
      leaf.value.getParentBlock()->getParentOp());
  if (loop && loop.getSingleInductionVar() == leaf.value &&
      loop.getSingleLowerBound())
    return estimate(findExtent(*loop.getSingleLowerBound()), size);
  Attribute folded = fold(leaf.value, [&](Value value) -> Attribute {
    return getOpenDim(value)
               ? IntegerAttr::get(value.getType(), assume(value, size))
               : nullptr;
  });
  return toInteger(folded).value_or(assume(leaf.value, size));
}

int64_t exg::estimate(const Extent &extent, Assume size) {
  Extent number = extent.substitute(
      [&](Extent::Leaf leaf) { return estimateLeaf(leaf, size); });
  return std::max<int64_t>(number.getOffset(), 0);
}

int64_t exg::estimateTrips(const Extent &extent, Assume size) {
  return extent.getConstant().value_or(
      std::max<int64_t>(estimate(extent, size), 2));
}

int64_t exg::estimateElements(Value shaped, Assume size) {
  uint64_t count = 1;
  for (const Extent &extent : findShape(shaped))
    count = llvm::SaturatingMultiply<uint64_t>(
        count, extent.getConstant().value_or(
                   std::max<int64_t>(estimate(extent, size), 1)));
  return std::min<uint64_t>(count, kMaxBufferBytes);
}

int64_t exg::estimateBytes(Value shaped, Assume size) {
  return std::min(estimateElements(shaped, size) *
                      getElementBytes(getElementTypeOrSelf(shaped)),
                  kMaxBufferBytes);
}
