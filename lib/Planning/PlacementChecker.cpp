//===- PlacementChecker.cpp - Verifying a placement -----------------------===//

#include "Planning/PlacementChecker.h"

#include "Planning/PackingChecker.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

bool planning::isValidPlacement(const PlacementProblem &problem,
                                const Placement &placement) {
  SmallVector<SmallVector<Buffer, 0>> buffers(problem.tiers.size());
  SmallVector<Offsets> offsets(problem.tiers.size());
  for (auto [tenant, tier, offset] :
       zip_equal(problem.tenants, placement.tiers, placement.offsets)) {
    if (tier >= problem.tiers.size() ||
        (tenant.fixedTier && *tenant.fixedTier != tier))
      return false;
    std::optional<int64_t> capacity = problem.tiers[tier].capacity;
    if (!capacity)
      continue;
    if (offset + tenant.buffer.size > *capacity)
      return false;
    buffers[tier].push_back(tenant.buffer);
    offsets[tier].push_back(offset);
  }
  return all_of_zip(buffers, offsets, isValidPacking);
}
