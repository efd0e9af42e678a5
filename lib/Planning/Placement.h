//===- Placement.h - Choosing a tier of memory for each buffer --*- C++ -*-===//
//
// A *tier* is a memory with a capacity, and a cost for each byte that is read
// or written there. A *placement* gives each buffer a tier and an offset in it.
// Its cost is the sum, over the buffers, of their traffic times the cost of
// their tier.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_PLANNING_PLACEMENT_H
#define EXG_PLANNING_PLACEMENT_H

#include "Planning/Packing.h"

namespace mlir::exg::planning {

struct Tier {
  /// Absent if there is always room.
  std::optional<int64_t> capacity;
  uint64_t cost = 0;
};

/// A buffer that is to be placed.
struct Tenant {
  Buffer buffer;
  /// The bytes that are read from it and written to it.
  uint64_t traffic = 0;
  std::optional<unsigned> fixedTier = std::nullopt;
};

struct PlacementProblem {
  bool allows(unsigned tenant, unsigned tier) const {
    return tenants[tenant].fixedTier.value_or(tier) == tier;
  }
  uint64_t getCost(unsigned tenant, unsigned tier) const;
  /// Returns the tenants in the order in which they become live.
  llvm::SmallVector<unsigned> getArrivals() const;

  llvm::SmallVector<Tier> tiers;
  llvm::SmallVector<Tenant, 0> tenants;
};

struct Placement {
  llvm::SmallVector<unsigned, 0> tiers;
  /// These matter only in a tier with a capacity. Any other is left to `pack`.
  Offsets offsets;
  uint64_t cost = 0;
};

/// Gives each buffer, as it becomes live, the cheapest tier that has room.
/// Those with a fixed tier come first.
std::optional<Placement> placeFirstCome(const PlacementProblem &problem);

/// Returns the cheapest placement found, if any. The search is exact on small
/// problems, and bounded by a count of steps on large ones.
std::optional<Placement> place(const PlacementProblem &problem);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PLACEMENT_H
