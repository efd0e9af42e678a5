//===- Ordering.cpp - Ordering steps for low peak memory ------------------===//
//
// Two depth-first orders are tried first: one runs each step only when a later
// one needs it, and the other also takes the most demanding operand first. The
// exact search of ExactOrdering.h then bisects between the best peak so far and
// the most that any one step needs. Last, tied steps are brought together where
// that does not raise the peak.
//
//===----------------------------------------------------------------------===//

#include "Planning/Ordering.h"

#include "Planning/ExactOrdering.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

using Step = OrderingProblem::Step;
using Lists = SmallVector<SmallVector<unsigned, 2>, 0>;

int64_t planning::getPeakBytes(const OrderingProblem &problem,
                               ArrayRef<unsigned> order) {
  SmallVector<unsigned, 0> usesLeft(problem.sizes.size());
  for (const Step &step : problem.steps)
    for (unsigned buffer : step.buffers)
      ++usesLeft[buffer];
  BitVector isLive(problem.sizes.size());
  int64_t live = 0, peak = 0;
  for (unsigned id : order) {
    const Step &step = problem.steps[id];
    for (unsigned buffer : step.buffers) {
      live += isLive[buffer] ? 0 : problem.sizes[buffer];
      isLive.set(buffer);
    }
    peak = std::max(peak, live + step.scratch);
    for (unsigned buffer : step.buffers)
      live -= --usesLeft[buffer] == 0 ? problem.sizes[buffer] : 0;
  }
  return peak;
}

/// Runs `roots` in turn, and any other step only when a later one demands it.
static Order orderOnDemand(const Lists &predecessors,
                           ArrayRef<unsigned> roots) {
  BitVector isVisited(predecessors.size());
  Order order;
  SmallVector<std::pair<unsigned, ArrayRef<unsigned>>> stack;
  auto visit = [&](unsigned id) {
    if (!isVisited[id])
      stack.emplace_back(id, predecessors[id]);
    isVisited.set(id);
  };
  for (unsigned root : roots) {
    visit(root);
    while (!stack.empty()) {
      ArrayRef<unsigned> &pending = stack.back().second;
      if (pending.empty())
        order.push_back(stack.pop_back_val().first);
      else
        visit(pending.consume_front());
    }
  }
  return order;
}

/// Puts first the predecessor that needs the most beyond what it leaves behind,
/// as Sethi and Ullman do for trees.
static Lists sortByNeed(const OrderingProblem &problem, Lists predecessors) {
  // Shared predecessors count twice, so these can grow exponentially.
  SmallVector<double, 0> needs, residues;
  BitVector isLive(problem.sizes.size());
  for (auto [step, list] : zip_equal(problem.steps, predecessors)) {
    stable_sort(list, [&](unsigned a, unsigned b) {
      return needs[a] - residues[a] > needs[b] - residues[b];
    });
    double held = 0, need = 0, residue = 0, used = step.scratch;
    for (unsigned predecessor : list) {
      need = std::max(need, held + needs[predecessor]);
      held += residues[predecessor];
    }
    for (unsigned buffer : step.buffers) {
      residue += isLive[buffer] ? 0 : problem.sizes[buffer];
      used += problem.sizes[buffer];
      isLive.set(buffer);
    }
    needs.push_back(std::max(need, used));
    residues.push_back(step.buffers.empty() ? std::min(held, need) : residue);
  }
  return predecessors;
}

static SmallVector<unsigned> getSinks(const Lists &predecessors) {
  BitVector isSink(predecessors.size(), true);
  for (ArrayRef<unsigned> list : predecessors)
    for (unsigned predecessor : list)
      isSink.reset(predecessor);
  return to_vector(isSink.set_bits());
}

/// Returns the most that any one step needs.
static int64_t getLowerBound(const OrderingProblem &problem) {
  int64_t bound = 0;
  for (const Step &step : problem.steps) {
    int64_t bytes = step.scratch;
    for (unsigned buffer : step.buffers)
      bytes += problem.sizes[buffer];
    bound = std::max(bound, bytes);
  }
  return bound;
}

/// Moves `step` as close before `until` as its successors allow.
static Order delay(ArrayRef<Step> steps, Order order, unsigned step,
                   unsigned until) {
  unsigned *from = find(order, step);
  unsigned *to = std::find_if(from + 1, order.end(), [&](unsigned id) {
    return id == until || is_contained(steps[id].predecessors, step);
  });
  std::rotate(from, from + 1, to);
  return order;
}

/// Later ties go first, so that a chain of ties closes up from its end.
static void grantTies(const OrderingProblem &problem, Order &order,
                      int64_t peak) {
  // Each try visits every step.
  constexpr size_t kMaxVisits = 100'000'000;
  size_t visits = 0;
  for (unsigned id : reverse(seq<unsigned>(problem.steps.size()))) {
    for (unsigned partner : problem.steps[id].tied) {
      visits += order.size();
      if (visits > kMaxVisits)
        return;
      if (Order closer = delay(problem.steps, order, partner, id);
          getPeakBytes(problem, closer) <= peak)
        order = std::move(closer);
    }
  }
}

Order planning::findOrder(const OrderingProblem &problem, int64_t budget) {
  Order best = to_vector<0>(seq<unsigned>(problem.steps.size()));
  int64_t peak = getPeakBytes(problem, best), least = getLowerBound(problem);
  Lists predecessors = map_to_vector<0>(
      problem.steps, [](const Step &step) { return step.predecessors; });
  SmallVector<unsigned> sinks = getSinks(predecessors);
  auto consider = [&](Order order) {
    int64_t next = getPeakBytes(problem, order);
    if (next >= peak)
      return;
    // Steps without memory stay near what needs them.
    erase_if(order, [&](unsigned id) {
      const Step &step = problem.steps[id];
      return step.buffers.empty() && step.scratch == 0 &&
             !binary_search(sinks, id);
    });
    best = orderOnDemand(predecessors, order);
    peak = next;
  };
  if (peak > least) {
    consider(orderOnDemand(predecessors, sinks));
    consider(orderOnDemand(sortByNeed(problem, predecessors), sinks));
  }

  // Asking for any gain at all first settles the usual case in one search.
  OrderSearch search(problem);
  for (int64_t bound = peak - 1; least < peak && budget > 0;
       bound = least + (peak - 1 - least) / 2) {
    int64_t share = budget - budget / 2;
    budget -= share;
    if (std::optional<Order> order = search.run(bound, best, share))
      consider(std::move(*order));
    else
      least = bound + 1;
    budget += std::max<int64_t>(share, 0);
  }
  grantTies(problem, best, peak);
  return best;
}
