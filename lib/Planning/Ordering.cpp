//===- Ordering.cpp - Ordering steps for low peak memory ------------------===//

#include "Planning/Ordering.h"

#include "Planning/Packing.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

/// Runs each step only when a later one demands it, which finishes one chain
/// before it starts the next.
static SmallVector<unsigned> orderOnDemand(ArrayRef<Step> steps) {
  BitVector isDemanded(steps.size()), isVisited(steps.size());
  for (const Step &step : steps)
    for (unsigned predecessor : step.predecessors)
      isDemanded.set(predecessor);

  SmallVector<unsigned> order;
  SmallVector<std::pair<unsigned, ArrayRef<unsigned>>> stack;
  auto visit = [&](unsigned id) {
    isVisited.set(id);
    stack.emplace_back(id, steps[id].predecessors);
  };
  for (unsigned sink : seq<unsigned>(steps.size())) {
    if (!isDemanded[sink])
      visit(sink);
    while (!stack.empty()) {
      ArrayRef<unsigned> &pending = stack.back().second;
      if (pending.empty())
        order.push_back(stack.pop_back_val().first);
      else if (unsigned next = pending.consume_front(); !isVisited[next])
        visit(next);
    }
  }
  return order;
}

/// Moves `step` as close before `until` as its successors allow.
static SmallVector<unsigned> delay(ArrayRef<Step> steps,
                                   SmallVector<unsigned> order, unsigned step,
                                   unsigned until) {
  unsigned *from = find(order, step);
  unsigned *to = std::find_if(from + 1, order.end(), [&](unsigned id) {
    return id == until || is_contained(steps[id].predecessors, step);
  });
  std::rotate(from, from + 1, to);
  return order;
}

int64_t planning::getPeakBytes(ArrayRef<Step> steps, ArrayRef<unsigned> order) {
  SmallVector<Buffer> buffers(steps.size());
  for (auto [time, id] : enumerate(order)) {
    int64_t start = time;
    buffers[id] = {start, start + 1, steps[id].bytes};
    for (unsigned producer : steps[id].reads)
      buffers[producer].end = start + 1;
  }
  return getLowerBound(buffers);
}

SmallVector<unsigned> planning::findOrder(ArrayRef<Step> steps) {
  SmallVector<unsigned> given = to_vector(seq<unsigned>(steps.size()));
  SmallVector<unsigned> onDemand = orderOnDemand(steps);
  SmallVector<unsigned> order =
      getPeakBytes(steps, onDemand) < getPeakBytes(steps, given) ? onDemand
                                                                 : given;
  // Later ties go first, so that a chain of ties closes up from its end.
  for (unsigned id : reverse(given))
    for (unsigned partner : steps[id].tied)
      if (SmallVector<unsigned> closer = delay(steps, order, partner, id);
          getPeakBytes(steps, closer) <= getPeakBytes(steps, order))
        order = std::move(closer);
  return order;
}
