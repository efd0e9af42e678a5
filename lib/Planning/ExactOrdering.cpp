//===- ExactOrdering.cpp - Searching for an order under a bound -----------===//

#include "Planning/ExactOrdering.h"

#include "llvm/ADT/STLExtras.h"

#include <random>

using namespace llvm;
using namespace mlir::exg::planning;

OrderSearch::OrderSearch(const OrderingProblem &problem)
    : problem(problem), successors(problem.steps.size()),
      numUses(problem.sizes.size()), numUsed(problem.sizes.size()),
      readyAt(problem.steps.size()) {
  std::mt19937_64 random(problem.steps.size());
  for (auto [id, step] : enumerate(problem.steps)) {
    for (unsigned predecessor : step.predecessors)
      successors[predecessor].push_back(id);
    for (unsigned buffer : step.buffers)
      ++numUses[buffer];
    waitingFor.push_back(step.predecessors.size());
    // The top bit stays clear, since the map reserves two keys that have it.
    stepKeys.push_back(random() >> 1);
    if (step.predecessors.empty()) {
      readyAt[id] = ready.size();
      ready.push_back(id);
    }
  }
}

std::pair<int64_t, int64_t> OrderSearch::getChange(unsigned id) const {
  int64_t taken = 0, freed = 0;
  for (unsigned buffer : problem.steps[id].buffers) {
    taken += numUsed[buffer] == 0 ? problem.sizes[buffer] : 0;
    freed += numUsed[buffer] + 1 == numUses[buffer] ? problem.sizes[buffer] : 0;
  }
  return {taken, freed};
}

static void insert(SmallVectorImpl<unsigned> &set,
                   MutableArrayRef<unsigned> places, unsigned id) {
  places[id] = set.size();
  set.push_back(id);
}

static void remove(SmallVectorImpl<unsigned> &set,
                   MutableArrayRef<unsigned> places, unsigned id) {
  places[set.back()] = places[id];
  set[places[id]] = set.back();
  set.pop_back();
}

void OrderSearch::push(unsigned id) {
  auto [taken, freed] = getChange(id);
  live += taken - freed;
  for (unsigned buffer : problem.steps[id].buffers)
    ++numUsed[buffer];
  remove(ready, readyAt, id);
  for (unsigned next : successors[id])
    if (--waitingFor[next] == 0)
      insert(ready, readyAt, next);
  key ^= stepKeys[id];
  order.push_back(id);
}

void OrderSearch::pop() {
  unsigned id = order.pop_back_val();
  key ^= stepKeys[id];
  for (unsigned next : successors[id])
    if (waitingFor[next]++ == 0)
      remove(ready, readyAt, next);
  insert(ready, readyAt, id);
  for (unsigned buffer : problem.steps[id].buffers)
    --numUsed[buffer];
  auto [taken, freed] = getChange(id);
  live -= taken - freed;
}

SmallVector<unsigned> OrderSearch::advance(int64_t bound, int64_t &budget) {
  SmallVector<unsigned> choices;
  for (size_t before = SIZE_MAX; before != order.size() && budget > 0;) {
    before = order.size();
    choices.clear();
    budget -= 100 + 20 * ready.size();
    for (unsigned id : to_vector(ready)) {
      auto [taken, freed] = getChange(id);
      bool mustWait = id + 1 == problem.steps.size() && order.size() != id;
      if (mustWait || live + taken + problem.steps[id].scratch > bound)
        continue;
      if (taken <= freed)
        push(id);
      else
        choices.push_back(id);
    }
  }
  return choices;
}

std::optional<Order> OrderSearch::run(int64_t bound, ArrayRef<unsigned> guide,
                                      int64_t &budget) {
  SmallVector<unsigned, 0> ranks(guide.size());
  for (auto [rank, id] : enumerate(guide))
    ranks[id] = rank;
  struct Choice {
    size_t depth;
    /// The steps that are yet to be tried, the most promising last.
    SmallVector<unsigned> untried;
  };
  std::vector<Choice> stack;
  while (!order.empty())
    pop();
  do {
    SmallVector<unsigned> choices = advance(bound, budget);
    if (order.size() == problem.steps.size())
      return order;
    if (deadEnds.lookup_or(key, -1) < bound) {
      sort(choices,
           [&](unsigned a, unsigned b) { return ranks[a] > ranks[b]; });
      stack.push_back({order.size(), std::move(choices)});
    }
    for (; !stack.empty() && budget > 0; stack.pop_back()) {
      while (order.size() > stack.back().depth)
        pop();
      if (!stack.back().untried.empty()) {
        push(stack.back().untried.pop_back_val());
        break;
      }
      deadEnds[key] = bound;
    }
  } while (!stack.empty() && budget > 0);
  return std::nullopt;
}
