//===- ThreadPoolTest.cpp - Tests of the parallel-for ---------------------===//

#include "exg-c/ThreadPool.h"

#include "gtest/gtest.h"

#include <atomic>
#include <thread>

static void increment(void *counts, int64_t index) {
  ++static_cast<int *>(counts)[index];
}

TEST(ThreadPool, RunsEveryTaskOnceWhateverTheCounts) {
  for (int32_t threads : {1, 2, 5}) {
    ExgContext context{};
    exgThreadPoolStart(&context, threads);
    for (int job = 0; job < 2000; ++job) {
      std::vector<int> counts(job % 9);
      context.parallelFor(context.pool, increment, counts.data(),
                          counts.size());
      ASSERT_EQ(counts, std::vector<int>(counts.size(), 1));
    }
    exgThreadPoolStop(&context);
  }
}

// Each task waits for the other, so this ends only if a worker takes one.
TEST(ThreadPool, WakesWorkersThatHaveGoneToSleep) {
  ExgContext context{};
  exgThreadPoolStart(&context, 2);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::atomic<int> arrived = 0;
  auto meet = [](void *closure, int64_t) {
    auto &count = *static_cast<std::atomic<int> *>(closure);
    for (++count; count < 2;)
      std::this_thread::yield();
  };
  context.parallelFor(context.pool, meet, &arrived, 2);
  EXPECT_EQ(arrived, 2);
  exgThreadPoolStop(&context);
}
