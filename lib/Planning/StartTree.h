//===- StartTree.h - Finding buffers by their start -------------*- C++ -*-===//

#ifndef EXG_PLANNING_STARTTREE_H
#define EXG_PLANNING_STARTTREE_H

#include "Planning/Packing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/bit.h"

namespace mlir::exg::planning {

/// A segment tree with a value for each buffer, in the order of their starts.
template <typename Value>
class StartTree {
public:
  using Combine = Value (*)(Value, Value);

  StartTree(llvm::ArrayRef<Buffer> buffers, Value neutral, Combine combine)
      : ids(llvm::to_vector<0>(llvm::seq<unsigned>(buffers.size()))),
        leaves(buffers.size()), width(llvm::bit_ceil(buffers.size())),
        nodes(2 * width, neutral), combine(combine) {
    auto getStart = [&](unsigned id) {
      return buffers[id].getLifespan().begin;
    };
    llvm::stable_sort(
        ids, [&](unsigned a, unsigned b) { return getStart(a) < getStart(b); });
    starts = llvm::map_to_vector<0>(ids, getStart);
    for (auto [position, id] : llvm::enumerate(ids))
      leaves[id] = width + position;
  }

  const Value &get(unsigned id) const { return nodes[leaves[id]]; }
  void set(unsigned id, Value value) {
    nodes[leaves[id]] = value;
    for (size_t node = leaves[id] / 2; node != 0; node /= 2)
      nodes[node] = combine(nodes[2 * node], nodes[2 * node + 1]);
  }

  /// Visits the buffers that start in `times` and whose value is promising. It
  /// must be so also when combined with others.
  template <typename IsPromising, typename Visit>
  void search(Interval times, IsPromising isPromising, Visit visit) const {
    auto descend = [&](auto &self, size_t node) -> void {
      if (!isPromising(nodes[node]))
        return;
      if (node >= width)
        return visit(ids[node - width]);
      self(self, 2 * node);
      self(self, 2 * node + 1);
    };
    auto getLeaf = [&](int64_t time) -> size_t {
      return width + (llvm::lower_bound(starts, time) - starts.begin());
    };
    for (size_t low = getLeaf(times.begin), high = getLeaf(times.end);
         low < high; low /= 2, high /= 2) {
      if (low % 2 == 1)
        descend(descend, low++);
      if (high % 2 == 1)
        descend(descend, --high);
    }
  }

private:
  llvm::SmallVector<unsigned, 0> ids;
  llvm::SmallVector<int64_t, 0> starts;
  llvm::SmallVector<size_t, 0> leaves;
  size_t width;
  llvm::SmallVector<Value, 0> nodes;
  Combine combine;
};

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_STARTTREE_H
