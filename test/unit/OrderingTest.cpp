//===- OrderingTest.cpp - Tests of the scheduler --------------------------===//

#include "Planning/Ordering.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::exg::planning;
using Order = llvm::SmallVector<unsigned>;

static Step reading(int64_t bytes, const Order &producers) {
  return {bytes, producers, producers, {}};
}

static Order givenOrder(size_t count) {
  return llvm::to_vector(llvm::seq<unsigned>(count));
}

TEST(Ordering, FinishesOneChainBeforeStartingTheNext) {
  std::vector<Step> steps = {reading(100, {}), reading(100, {}),
                             reading(1, {0}), reading(1, {1}),
                             reading(0, {2, 3})};
  EXPECT_EQ(getPeakBytes(steps, givenOrder(5)), 201);
  EXPECT_EQ(findOrder(steps), Order({0, 2, 1, 3, 4}));
  EXPECT_EQ(getPeakBytes(steps, findOrder(steps)), 102);
}

TEST(Ordering, KeepsAnOrderThatItCannotImprove) {
  std::vector<Step> steps = {reading(8, {}), reading(8, {}),
                             reading(0, {1, 0})};
  EXPECT_EQ(findOrder(steps), givenOrder(3));
}

TEST(Ordering, BringsTiedStepsTogether) {
  std::vector<Step> steps = {reading(1, {}), reading(50, {}), reading(1, {1}),
                             reading(1, {0}), reading(0, {2, 3})};
  steps[3].tied = {0};
  EXPECT_EQ(findOrder(steps), Order({1, 2, 0, 3, 4}));
}

TEST(Ordering, ALongChainDoesNotExhaustTheStack) {
  std::vector<Step> steps = {reading(1, {})};
  while (steps.size() < 200000)
    steps.push_back(reading(1, {static_cast<unsigned>(steps.size() - 1)}));
  EXPECT_EQ(getPeakBytes(steps, findOrder(steps)), 2);
}

TEST(Ordering, RandomOrdersAreValidAndNoWorse) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int problem = 0; problem < 300; ++problem) {
    std::vector<Step> steps;
    for (unsigned id : givenOrder(1 + random() % 30)) {
      Order producers;
      for (unsigned count = id ? random() % 3 : 0; count > 0; --count)
        producers.push_back(random() % id);
      steps.push_back(reading(random() % 100, producers));
    }
    Order order = findOrder(steps), given = givenOrder(steps.size());
    ASSERT_TRUE(std::is_permutation(order.begin(), order.end(), given.begin(),
                                    given.end()));
    EXPECT_EQ(order.back(), given.back());
    EXPECT_LE(getPeakBytes(steps, order), getPeakBytes(steps, given));
    for (unsigned id : given)
      for (unsigned predecessor : steps[id].predecessors)
        EXPECT_LT(llvm::find(order, predecessor), llvm::find(order, id));
  }
}
