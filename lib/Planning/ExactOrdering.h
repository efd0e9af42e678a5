//===- ExactOrdering.h - Searching for an order under a bound ---*- C++ -*-===//
//
// A depth-first search over the sets of steps that have run. What is live
// depends only on that set, so one that has failed is not tried again. And a
// step that fits and frees what it takes never does harm, so it runs without a
// choice.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_PLANNING_EXACTORDERING_H
#define EXG_PLANNING_EXACTORDERING_H

#include "Planning/Ordering.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::exg::planning {

class OrderSearch {
public:
  explicit OrderSearch(const OrderingProblem &problem);

  /// Returns an order whose peak is at most `bound`, unless there is none or
  /// `budget` runs out. It stays close to `guide` where it can.
  std::optional<Order> run(int64_t bound, llvm::ArrayRef<unsigned> guide,
                           int64_t &budget);

private:
  /// The bytes that a step would make live, and those that it would then free.
  std::pair<int64_t, int64_t> getChange(unsigned id) const;
  void push(unsigned id);
  void pop();
  /// Runs the steps that need no choice, and returns those that could come
  /// next.
  llvm::SmallVector<unsigned> advance(int64_t bound, int64_t &budget);

  const OrderingProblem &problem;
  llvm::SmallVector<llvm::SmallVector<unsigned, 2>, 0> successors;
  llvm::SmallVector<unsigned, 0> numUses;

  Order order;
  llvm::SmallVector<unsigned, 0> waitingFor, numUsed;
  /// The steps whose predecessors have run, and each one's place among them.
  llvm::SmallVector<unsigned, 0> ready, readyAt;
  int64_t live = 0;
  /// A hash of the set of steps that have run.
  uint64_t key = 0;
  llvm::SmallVector<uint64_t, 0> stepKeys;
  /// For some sets, the highest bound under which they lead nowhere.
  llvm::DenseMap<uint64_t, int64_t> deadEnds;
};

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_EXACTORDERING_H
