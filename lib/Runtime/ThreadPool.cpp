//===- ThreadPool.cpp - The parallel-for of compiled code -----------------===//

#include "Runtime/ThreadPool.h"

#include <system_error>

using namespace mlir::exg::runtime;

/// Polls `done` for some tens of microseconds, then gives other threads a turn.
template <typename Predicate>
static bool spinBriefly(Predicate done) {
  constexpr int kPolls = 2000;
  for (int poll = 0; poll < kPolls; ++poll) {
    if (done())
      return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
  std::this_thread::yield();
  return false;
}

ThreadPool::ThreadPool(unsigned threads) {
  try {
    while (workers.size() + 1 < threads)
      workers.emplace_back([this] { work(); });
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch)
    // The count is a maximum: the threads that did start run every task.
  }
}

ThreadPool::~ThreadPool() {
  {
    std::scoped_lock lock(mutex);
    stopping = true;
  }
  wakeUp.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

ExgContext ThreadPool::createContext() {
  auto run = [](void *pool, ExgTask task, void *closure, int64_t count) {
    static_cast<ThreadPool *>(pool)->parallelFor(task, closure, count);
  };
  return {run, this, nullptr, nullptr};
}

void ThreadPool::parallelFor(ExgTask task, void *closure, int64_t count) {
  if (count <= 0)
    return;
  currentTask = task;
  currentClosure = closure;
  // The caller always takes task 0, which keeps that share in its cache.
  unfinished.store(count - 1, std::memory_order_relaxed);
  unclaimed = count - 1;
  if (sleepers > 0) {
    std::scoped_lock lock(mutex);
    wakeUp.notify_all();
  }
  task(closure, 0);
  runUnclaimedTasks();
  while (!spinBriefly([&] { return unfinished == 0; }))
    continue;
}

void ThreadPool::runUnclaimedTasks() {
  for (int64_t index = unclaimed; index > 0;) {
    if (!unclaimed.compare_exchange_weak(index, index - 1))
      continue;
    currentTask(currentClosure, index);
    --unfinished;
    index = unclaimed;
  }
}

void ThreadPool::work() {
  constexpr int kSpinsBeforeSleep = 50;
  auto needed = [&] { return needsWorkers(); };
  for (int idleSpins = 0; !stopping;) {
    if (spinBriefly(needed)) {
      runUnclaimedTasks();
      idleSpins = 0;
    } else if (++idleSpins == kSpinsBeforeSleep) {
      std::unique_lock lock(mutex);
      ++sleepers;
      wakeUp.wait(lock, needed);
      --sleepers;
      idleSpins = 0;
    }
  }
}
