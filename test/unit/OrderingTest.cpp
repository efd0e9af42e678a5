//===- OrderingTest.cpp - Tests of the scheduler --------------------------===//

#include "Planning/Ordering.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;

/// Adds a step that makes a buffer of `bytes` from those of `producers`.
static unsigned addStep(OrderingProblem &problem, int64_t bytes,
                        llvm::ArrayRef<unsigned> producers) {
  unsigned id = problem.steps.size();
  OrderingProblem::Step step = {llvm::to_vector<2>(producers),
                                llvm::to_vector<2>(producers)};
  step.buffers.push_back(id);
  problem.steps.push_back(step);
  problem.sizes.push_back(bytes);
  return id;
}

static Order getGivenOrder(const OrderingProblem &problem) {
  return llvm::to_vector<0>(llvm::seq<unsigned>(problem.steps.size()));
}

static bool isValid(const OrderingProblem &problem, const Order &order) {
  llvm::SmallVector<bool> hasRun(problem.steps.size());
  for (unsigned id : order) {
    if (hasRun[id] ||
        !llvm::all_of(problem.steps[id].predecessors,
                      [&](unsigned other) { return hasRun[other]; }))
      return false;
    hasRun[id] = true;
  }
  return order.size() == hasRun.size() && order.back() + 1 == order.size();
}

static OrderingProblem drawProblem(unsigned seed, unsigned numSteps) {
  std::mt19937 random(seed);
  OrderingProblem problem;
  for (unsigned id = 0; id < numSteps; ++id) {
    llvm::SmallVector<unsigned> producers;
    for (unsigned earlier = 0; earlier < id; ++earlier)
      if (random() % numSteps < 2)
        producers.push_back(earlier);
    addStep(problem, random() % 10, producers);
    OrderingProblem::Step &step = problem.steps.back();
    step.scratch = random() % 4 == 0 ? random() % 10 : 0;
    // An order without data, a shared buffer without an order, and a step
    // without memory.
    unsigned other = random() % (id + 1), kind = random() % 8;
    if (kind == 0 && other != id)
      step.predecessors.push_back(other);
    if (kind == 1 && !llvm::is_contained(step.buffers, other))
      step.buffers.push_back(other);
    if (kind == 2)
      step.buffers.clear();
  }
  return problem;
}

TEST(Ordering, MatchesBruteForce) {
  int improved = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    OrderingProblem problem = drawProblem(seed, 3 + seed % 6);
    Order order = getGivenOrder(problem);
    int64_t given = getPeakBytes(problem, order), least = given;
    while (std::next_permutation(order.begin(), order.end() - 1))
      if (isValid(problem, order))
        least = std::min(least, getPeakBytes(problem, order));

    Order found = findOrder(problem);
    ASSERT_TRUE(isValid(problem, found)) << seed;
    ASSERT_EQ(getPeakBytes(problem, found), least) << seed;
    ASSERT_TRUE(least < given || found == getGivenOrder(problem)) << seed;
    improved += least < given;
  }
  EXPECT_GT(improved, 500);
}

TEST(Ordering, IsValidAndNoWorseWhenTheBudgetRunsOut) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    OrderingProblem problem = drawProblem(seed, 400);
    Order found = findOrder(problem, /*budget=*/1'000'000);
    EXPECT_TRUE(isValid(problem, found));
    EXPECT_LE(getPeakBytes(problem, found),
              getPeakBytes(problem, getGivenOrder(problem)));
  }
}

TEST(Ordering, ReducesALargeTreeDepthFirst) {
  constexpr unsigned kHeight = 15;
  OrderingProblem problem;
  while (problem.steps.size() < 1U << kHeight)
    addStep(problem, 1, {});
  for (unsigned next = 0; next + 1 < problem.steps.size(); next += 2)
    addStep(problem, 1, {next, next + 1});
  EXPECT_EQ(getPeakBytes(problem, findOrder(problem)), kHeight + 2);
}

TEST(Ordering, GrantsATieOnlyIfItIsFree) {
  OrderingProblem problem;
  addStep(problem, 1, {});
  addStep(problem, 1, {});
  addStep(problem, 1, {0, 1});
  problem.steps[2].tied = {0};
  EXPECT_EQ(findOrder(problem), Order({1, 0, 2}));
  problem.steps[0].scratch = 100;
  EXPECT_EQ(findOrder(problem), Order({0, 1, 2}));
}
