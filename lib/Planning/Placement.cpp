//===- Placement.cpp - Choosing a tier of memory for each buffer ----------===//
//
// A few greedy orders give a first placement. PlacementSearch.h then proposes
// cheaper choices of tiers that pass a test of live bytes, and the packer tells
// whether each really fits.
//
//===----------------------------------------------------------------------===//

#include "Planning/Placement.h"

#include "Planning/FirstFit.h"
#include "Planning/PlacementSearch.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

uint64_t PlacementProblem::getCost(unsigned tenant, unsigned tier) const {
  return SaturatingMultiply(tenants[tenant].traffic, tiers[tier].cost);
}

/// Returns the positions below `count` by rising `key`.
template <typename Key>
static SmallVector<unsigned> sortBy(unsigned count, Key key) {
  auto order = to_vector_of<unsigned>(seq(count));
  stable_sort(order, [&](unsigned a, unsigned b) { return key(a) < key(b); });
  return order;
}

SmallVector<unsigned> PlacementProblem::getArrivals() const {
  return sortBy(tenants.size(), [&](unsigned id) {
    return tenants[id].buffer.getLifespan().begin;
  });
}

/// Returns the lowest offset at which `buffer` misses all of `residents`.
static int64_t findOffset(const PlacementProblem &problem, const Buffer &buffer,
                          ArrayRef<unsigned> residents,
                          ArrayRef<int64_t> offsets) {
  SmallVector<Interval> forbidden;
  for (unsigned id : residents)
    addForbidden(buffer, problem.tenants[id].buffer, offsets[id], forbidden);
  return findLowestOffset(forbidden, buffer.alignment);
}

/// Gives each tenant, in `order`, the cheapest tier that has room.
static std::optional<Placement> placeInOrder(const PlacementProblem &problem,
                                             SmallVector<unsigned> order) {
  std::stable_partition(order.begin(), order.end(), [&](unsigned id) {
    return problem.tenants[id].fixedTier;
  });
  SmallVector<unsigned> cheapestFirst =
      sortBy(problem.tiers.size(),
             [&](unsigned tier) { return problem.tiers[tier].cost; });
  Placement placement;
  placement.tiers.resize(order.size());
  placement.offsets.resize(order.size());
  SmallVector<SmallVector<unsigned>> residents(problem.tiers.size());
  for (unsigned id : order) {
    const Buffer &buffer = problem.tenants[id].buffer;
    int64_t offset = 0;
    const unsigned *tier = find_if(cheapestFirst, [&](unsigned tier) {
      std::optional<int64_t> capacity = problem.tiers[tier].capacity;
      offset = capacity ? findOffset(problem, buffer, residents[tier],
                                     placement.offsets)
                        : 0;
      return problem.allows(id, tier) &&
             (!capacity || offset + buffer.size <= *capacity);
    });
    if (tier == cheapestFirst.end())
      return std::nullopt;
    residents[*tier].push_back(id);
    placement.tiers[id] = *tier;
    placement.offsets[id] = offset;
    placement.cost = SaturatingAdd(placement.cost, problem.getCost(id, *tier));
  }
  return placement;
}

std::optional<Placement>
planning::placeFirstCome(const PlacementProblem &problem) {
  return placeInOrder(problem, problem.getArrivals());
}

/// Finds the offsets of `placement`, whose tiers are chosen.
static bool packTiers(const PlacementProblem &problem, Placement &placement) {
  constexpr int64_t kBudgetForEachBuffer = 100'000;
  placement.offsets.assign(placement.tiers.size(), 0);
  for (auto [position, tier] : enumerate(problem.tiers)) {
    if (!tier.capacity)
      continue;
    SmallVector<unsigned> ids;
    SmallVector<Buffer, 0> buffers;
    for (auto [id, tenant] : enumerate(problem.tenants)) {
      if (placement.tiers[id] == position) {
        ids.push_back(id);
        buffers.push_back(tenant.buffer);
      }
    }
    Packing packing =
        pack(buffers, {tier.capacity, kBudgetForEachBuffer *
                                          static_cast<int64_t>(ids.size())});
    if (packing.size > *tier.capacity)
      return false;
    for (auto [id, offset] : zip_equal(ids, packing.offsets))
      placement.offsets[id] = offset;
  }
  return true;
}

std::optional<Placement> planning::place(const PlacementProblem &problem) {
  std::optional<Placement> best;
  auto consider = [&](std::optional<Placement> placement) {
    if (placement && (!best || placement->cost < best->cost))
      best = std::move(placement);
  };
  unsigned count = problem.tenants.size();
  auto considerOrder = [&](auto key) {
    consider(placeInOrder(problem, sortBy(count, key)));
  };
  auto getDensity = [&](unsigned id) {
    const Tenant &tenant = problem.tenants[id];
    return static_cast<double>(tenant.traffic) /
           static_cast<double>(tenant.buffer.size + 1);
  };
  consider(placeFirstCome(problem));
  considerOrder([&](unsigned id) { return ~problem.tenants[id].traffic; });
  considerOrder([&](unsigned id) { return -getDensity(id); });
  considerOrder([&](unsigned id) {
    return -getDensity(id) /
           static_cast<double>(
               problem.tenants[id].buffer.getLifespan().getLength() + 1);
  });

  // Packing a proposal takes time that grows with the square of the count.
  constexpr uint64_t kBudget = 1'000'000;
  PlacementSearch search(problem);
  for (uint64_t spent = 0; spent <= kBudget;
       spent += uint64_t{count} * count + 1) {
    std::optional<Placement> proposal = search.findNext();
    if (!proposal || (best && proposal->cost >= best->cost))
      break;
    if (packTiers(problem, *proposal))
      return proposal;
    // Most of it may fit all the same.
    if (spent == 0)
      considerOrder([&](unsigned id) {
        return std::pair(problem.tiers[proposal->tiers[id]].cost,
                         -problem.tenants[id].buffer.size);
      });
  }
  return best;
}
