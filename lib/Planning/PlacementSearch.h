//===- PlacementSearch.h - Choices of tiers, cheapest first -----*- C++ -*-===//
//
// Leave offsets aside, and ask only that the bytes live in a tier never exceed
// its capacity. Take the buffers as they become live. All that the later ones
// need to know of the earlier is the tiers of those still live: the *state*. So
// the choices form a graph with a layer of states for each buffer, and each
// path through it is a placement.
//
// One backward pass gives each state the least cost from there on. With that
// exact bound, a best-first search yields the paths in the order of their cost.
// Where a layer has too many states, only the cheapest so far are kept.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_PLANNING_PLACEMENTSEARCH_H
#define EXG_PLANNING_PLACEMENTSEARCH_H

#include "Planning/Placement.h"
#include <queue>

namespace mlir::exg::planning {

class PlacementSearch {
public:
  explicit PlacementSearch(const PlacementProblem &problem);

  /// Returns the next placement, without offsets.
  std::optional<Placement> findNext();

private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct State {
    /// For each tier, the state of the next layer that it leads to.
    llvm::SmallVector<std::optional<unsigned>, 2> next;
    uint64_t costToGo = kNever;
  };
  /// The choices up to a state.
  struct Path {
    unsigned previous, layer, state, tier;
    uint64_t cost;
  };

  void buildLayers();
  void findCostsToGo();
  void push(Path path);

  const PlacementProblem &problem;
  llvm::SmallVector<unsigned> arrivals;
  std::vector<std::vector<State>> layers;
  std::vector<Path> paths;
  /// The least cost of all that extends a path, and its position negated, so
  /// that of equal ones the latest is followed to its end.
  using Entry = std::pair<uint64_t, int64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
};

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PLACEMENTSEARCH_H
