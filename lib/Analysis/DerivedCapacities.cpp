//===- DerivedCapacities.cpp - What a capacity must be --------------------===//

#include "Analysis/DerivedCapacities.h"

#include "Analysis/Capacities.h"
#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the branch or loop that passes `value` on, or null.
static Operation *getChannelOwner(Value value) {
  Operation *op = isa<OpResult>(value) ? value.getDefiningOp()
                                       : value.getParentBlock()->getParentOp();
  auto loop = dyn_cast<ForOp>(op);
  return isStructured(op) && !(loop && loop.getCounter() == value) ? op
                                                                   : nullptr;
}

static bool runsAllTrips(Operation *op) {
  auto loop = dyn_cast<ForOp>(op);
  return loop && isa<YieldOp>(loop.getBody()->getTerminator());
}

/// The last trip of a loop that may end early says little of its counter.
static bool isTightlyBounded(Extent::Leaf leaf) {
  auto loop =
      dyn_cast_if_present<ForOp>(leaf.value.getParentBlock()->getParentOp());
  return !loop || loop.getCounter() != leaf.value || runsAllTrips(loop);
}

/// Returns how often `op` runs within the outermost of `carriers`, if it does
/// so in every trip.
static std::optional<Extent> countRuns(Operation *op,
                                       const DenseSet<Operation *> &carriers) {
  std::optional<Extent> runs = 1, within = 1;
  while (!isa<GraphOp>(op = op->getParentOp())) {
    std::optional<Extent> trips;
    if (auto loop = dyn_cast<ForOp>(op); runsAllTrips(op))
      trips = findCapacity(
          (findExtent(loop.getUpperBound()) - findExtent(loop.getLowerBound()))
              .ceilDiv(getConstantIntValue(loop.getStep()).value_or(1)));
    // A constant that is so large could overflow, and will be refused anyway.
    runs = runs && trips && llvm::isInt<24>(trips->getOffset()) &&
                   llvm::isInt<24>(runs->getOffset())
               ? std::optional(*runs * Extent::max(*trips, 0))
               : std::nullopt;
    if (hasCarries(op) && carriers.contains(op))
      within = runs;
  }
  return within;
}

std::optional<Extent> exg::deriveCapacity(CapacityOp capacity,
                                          ArrayRef<ExtentOp> sizes) {
  // Beyond this, the caller is likely to know better.
  constexpr int64_t kMaxGuessed = 1 << 24;
  DenseSet<Operation *> carriers;
  SmallVector<ExtentOp> made;
  for (ExtentOp op : sizes) {
    if (Operation *owner = getChannelOwner(op.getCount()))
      carriers.insert(owner);
    else
      made.push_back(op);
  }

  auto isExact = [&](Extent::Leaf leaf) {
    return isKnownOnEntry(Extent::of(leaf)) ||
           llvm::is_contained(sizes, leaf.value.getDefiningOp<ExtentOp>());
  };
  Extent own = Extent::of({capacity.getResult()}), start = 0, growth = 0;
  bool isGuessed = false;
  for (ExtentOp op : made) {
    Extent count = findLongExtent(op.getCount());
    std::optional<Extent> most =
        count.allLeaves(isTightlyBounded) ? findCapacity(count) : std::nullopt;
    if (!most)
      return std::nullopt;
    Extent least = most->substitute([&](Extent::Leaf leaf) {
      return leaf.value == capacity.getResult() ? Extent(0) : Extent::of(leaf);
    });
    if (!isKnownOnEntry(least))
      return std::nullopt;
    if ((Extent::max(own, least) - *most).isNatural()) {
      start = Extent::max(start, least);
      isGuessed |= !followsFromSizes(count);
    } else {
      std::optional<Extent> runs = countRuns(op, carriers);
      if (!runs || !isKnownOnEntry(*runs) || !isKnownOnEntry(*most - own))
        return std::nullopt;
      // Parts that are cut from one tensor would each count as all of it.
      if (!runs->getConstant() && !(*most - own).getConstant() &&
          !count.allLeaves(isExact))
        return std::nullopt;
      growth += *runs * Extent::max(*most - own, 0);
      isGuessed = true;
    }
  }
  if (made.empty() || (isGuessed && estimate(start + growth) > kMaxGuessed))
    return std::nullopt;
  return start + growth;
}
