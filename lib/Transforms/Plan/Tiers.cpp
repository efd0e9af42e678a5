//===- Tiers.cpp - Memory spaces with capacities and costs ----------------===//

#include "Transforms/Plan/Tiers.h"

#include "Analysis/Traffic.h"
#include "Planning/PlacementChecker.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/Plan/MoveToSpace.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::exg;

void Tiers::add(Attribute space, planning::Tier tier) {
  spaces.push_back(space);
  tiers.push_back(tier);
  figures.push_back({space, tier.capacity});
}

LogicalResult Tiers::add(StringRef text, Location loc) {
  auto complain = [&] {
    return emitError(loc) << "the tier '" << text << "' ";
  };
  auto [rest, costText] = text.rsplit(':');
  auto [spaceText, capacityText] = rest.rsplit(':');
  uint32_t cost = 0;
  uint64_t capacity = 0;
  if (text.count(':') < 2 || costText.getAsInteger(10, cost) ||
      (!capacityText.empty() && (capacityText.getAsInteger(10, capacity) ||
                                 !llvm::isUInt<62>(capacity))))
    return complain() << "is not SPACE:BYTES:COST, such as 1:262144:1, or "
                         "0::10 for no limit";

  Attribute space = parseAttribute(spaceText, loc.getContext());
  if (!space || !isMemorySpace(space))
    return complain() << "names no memory space";
  if (auto number = dyn_cast<IntegerAttr>(space);
      number && number.getValue().isZero())
    space = nullptr;
  if (llvm::is_contained(spaces, space))
    return complain() << "names the memory space of an earlier one";
  add(space,
      {capacityText.empty() ? std::nullopt : std::optional<int64_t>(capacity),
       cost});
  return success();
}

FailureOr<Tiers> Tiers::parse(ArrayRef<std::string> texts, Location loc) {
  Tiers parsed;
  uint64_t highest = 0;
  for (StringRef text : texts) {
    if (failed(parsed.add(text, loc)))
      return failure();
    highest = std::max(highest, parsed.tiers.back().cost);
  }
  if (!parsed.empty() && !llvm::is_contained(parsed.spaces, Attribute()))
    parsed.add(Attribute(), {std::nullopt, highest + 1});
  return parsed;
}

void Tiers::record(const planning::PlacementProblem &problem,
                   const planning::Placement &placement) {
  std::optional<planning::Placement> firstCome =
      planning::placeFirstCome(problem);
  for (auto [id, tenant] : llvm::enumerate(problem.tenants)) {
    auto count = [&, bytes = tenant.traffic](uint64_t &sum) {
      sum = llvm::SaturatingAdd(sum, bytes);
    };
    count(figures[placement.tiers[id]].traffic);
    count(figures[(firstCome ? *firstCome : placement).tiers[id]]
              .firstComeTraffic);
  }
}

LogicalResult Tiers::place(FunctionOpInterface function,
                           ArrayRef<memref::AllocOp> allocs,
                           MutableArrayRef<planning::Buffer> buffers,
                           const BufferAliases &aliases,
                           function_ref<bool(memref::AllocOp)> mayMove) {
  planning::PlacementProblem problem{tiers, {}};
  SmallVector<size_t> positions;
  for (auto [position, value] : llvm::enumerate(allocs)) {
    memref::AllocOp alloc = value;
    Attribute space = alloc.getType().getMemorySpace();
    unsigned tier = llvm::find(spaces, space) - spaces.begin();
    if (tier == spaces.size())
      continue;
    bool isStatic = alloc.getType().hasStaticShape();
    if (!isStatic && tiers[tier].capacity)
      return emitError(alloc.getLoc(), "this buffer has no bound on its size, "
                                       "but its memory space has a capacity");
    bool isFree = !space && isStatic && mayMove(alloc);
    positions.push_back(position);
    problem.tenants.push_back(
        {buffers[position],
         estimateTraffic(aliases,
                         aliases.getRoots()[aliases.getRootsOf(alloc).front()]),
         isFree ? std::nullopt : std::optional(tier)});
  }

  std::optional<planning::Placement> placement = planning::place(problem);
  if (!placement)
    return emitError(function.getLoc(),
                     "the buffers of this function do not fit into the tiers; "
                     "raise a capacity, or leave one out");
  if (!planning::isValidPlacement(problem, *placement))
    return emitError(function.getLoc(),
                     "the placement in tiers fails its check");
  record(problem, *placement);
  for (auto [position, tier, offset] :
       llvm::zip_equal(positions, placement->tiers, placement->offsets)) {
    memref::AllocOp alloc = allocs[position];
    if (spaces[tier] != alloc.getType().getMemorySpace())
      moveAllocation(alloc, spaces[tier]);
    if (tiers[tier].capacity)
      buffers[position].fixedOffset = offset;
  }
  return success();
}
