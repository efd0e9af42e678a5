//===- PlacementSearch.cpp - Choices of tiers, cheapest first -------------===//

#include "Planning/PlacementSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <map>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

/// The tier of each buffer that is still live.
using Choices = SmallVector<unsigned, 8>;

/// A sum that never reaches the mark of a dead end.
static uint64_t addCosts(uint64_t a, uint64_t b) {
  return std::min(SaturatingAdd(a, b), UINT64_MAX - 1);
}

/// Whether the last of `live` fits beside the others in its tier.
static bool fits(const PlacementProblem &problem, ArrayRef<unsigned> live,
                 ArrayRef<unsigned> choices) {
  std::optional<int64_t> capacity = problem.tiers[choices.back()].capacity;
  if (!problem.allows(live.back(), choices.back()))
    return false;
  if (!capacity)
    return true;
  SmallVector<Buffer> neighbours;
  for (auto [id, tier] : zip_equal(live, choices))
    if (tier == choices.back())
      neighbours.push_back(problem.tenants[id].buffer);
  return neighbours.back().size <= *capacity &&
         getPeakBytes(neighbours) <= *capacity;
}

namespace {
/// The states that one more choice leads to, each with its least cost so far.
using Frontier = std::map<Choices, uint64_t>;
} // namespace

static void keepCheapest(Frontier &frontier, size_t count) {
  if (frontier.size() <= count)
    return;
  SmallVector<std::pair<Choices, uint64_t>, 0> ranked(frontier.begin(),
                                                      frontier.end());
  stable_sort(ranked, less_second());
  frontier = Frontier(ranked.begin(), ranked.begin() + count);
}

void PlacementSearch::buildLayers() {
  constexpr size_t kBudget = 2'000'000;
  SmallVector<unsigned> live;
  Frontier frontier = {{{}, 0}};
  for (auto [layer, id] : enumerate(arrivals)) {
    live.push_back(id);
    int64_t nextArrival =
        layer + 1 < arrivals.size()
            ? problem.tenants[arrivals[layer + 1]].buffer.getLifespan().begin
            : INT64_MAX;
    auto hasEnded = [&](unsigned other) {
      return problem.tenants[other].buffer.getLifespan().end <= nextArrival;
    };

    Frontier following;
    SmallVector<std::tuple<size_t, unsigned, Choices>, 0> edges;
    for (auto [state, entry] : enumerate(frontier)) {
      for (unsigned tier : seq(problem.tiers.size())) {
        Choices choices = entry.first, left;
        choices.push_back(tier);
        if (!fits(problem, live, choices))
          continue;
        for (auto [other, choice] : zip_equal(live, choices))
          if (!hasEnded(other))
            left.push_back(choice);
        uint64_t &least = following.try_emplace(left, kNever).first->second;
        least =
            std::min(least, addCosts(entry.second, problem.getCost(id, tier)));
        edges.emplace_back(state, tier, std::move(left));
      }
    }
    erase_if(live, hasEnded);
    keepCheapest(following, kBudget / (arrivals.size() * (live.size() + 1)));

    std::map<Choices, unsigned> numbers;
    for (const Choices &choices : make_first_range(following))
      numbers.emplace(choices, numbers.size());
    State deadEnd;
    deadEnd.next.resize(problem.tiers.size());
    std::vector<State> &states = layers.emplace_back(frontier.size(), deadEnd);
    for (const auto &[state, tier, choices] : edges)
      if (auto found = numbers.find(choices); found != numbers.end())
        states[state].next[tier] = found->second;
    frontier = std::move(following);
  }
  layers.emplace_back(frontier.size(), State{{}, 0});
}

void PlacementSearch::findCostsToGo() {
  for (size_t layer : reverse(seq(arrivals.size())))
    for (State &state : layers[layer])
      for (auto [tier, next] : enumerate(state.next))
        if (uint64_t rest = next ? layers[layer + 1][*next].costToGo : kNever;
            rest != kNever)
          state.costToGo =
              std::min(state.costToGo,
                       addCosts(rest, problem.getCost(arrivals[layer], tier)));
}

void PlacementSearch::push(Path path) {
  uint64_t rest = layers[path.layer][path.state].costToGo;
  if (rest == kNever)
    return;
  open.emplace(addCosts(path.cost, rest), -static_cast<int64_t>(paths.size()));
  paths.push_back(path);
}

PlacementSearch::PlacementSearch(const PlacementProblem &problem)
    : problem(problem), arrivals(problem.getArrivals()) {
  buildLayers();
  findCostsToGo();
  push({0, 0, 0, 0, 0});
}

std::optional<Placement> PlacementSearch::findNext() {
  while (!open.empty()) {
    unsigned position = -open.top().second;
    open.pop();
    Path path = paths[position];
    for (auto [tier, next] : enumerate(layers[path.layer][path.state].next))
      if (next)
        push(
            {position, path.layer + 1, *next, static_cast<unsigned>(tier),
             addCosts(path.cost, problem.getCost(arrivals[path.layer], tier))});
    if (path.layer != arrivals.size())
      continue;

    Placement placement;
    placement.cost = path.cost;
    placement.tiers.resize(arrivals.size());
    for (; path.layer != 0; path = paths[path.previous])
      placement.tiers[arrivals[path.layer - 1]] = path.tier;
    return placement;
  }
  return std::nullopt;
}
