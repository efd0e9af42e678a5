//===- SharedThreads.cpp - One thread pool for the process ----------------===//

#include "Execution/JIT/SharedThreads.h"

#include "Support/CpuCount.h"
#include "exg-c/ThreadPool.h"
#include <atomic>
#include <mutex>
#include <pthread.h>

using namespace mlir;
using namespace mlir::exg;

struct SharedThreads::Pool {
  Pool() = default;
  Pool(const Pool &) = delete;
  Pool &operator=(const Pool &) = delete;
  ~Pool() { exgThreadPoolStop(&workers); }

  static std::shared_ptr<Pool> get();

  /// Whoever sets this has the rest to itself.
  std::atomic<bool> isBusy = false;
  ExgContext workers{};
  int32_t threads = 1;
};

std::shared_ptr<SharedThreads::Pool> SharedThreads::Pool::get() {
  static std::mutex mutex;
  static std::weak_ptr<Pool> current;
  // The child of a fork has none of the workers, so it starts a pool of its
  // own.
  [[maybe_unused]] static int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); },
                     [] {
                       current.reset();
                       mutex.unlock();
                     });
  std::scoped_lock lock(mutex);
  std::shared_ptr<Pool> pool = current.lock();
  if (!pool)
    current = pool = std::make_shared<Pool>();
  return pool;
}

SharedThreads::SharedThreads(ExgContext &context, int32_t threads)
    : pool(Pool::get()), context(context),
      threads(threads > 1 ? std::min<int64_t>(threads, countUsableCpus()) : 1) {
  context.parallelFor = parallelFor;
  context.pool = this;
}

void SharedThreads::parallelFor(void *user, ExgTask task, void *closure,
                                int64_t count) {
  auto &self = *static_cast<SharedThreads *>(user);
  Pool &pool = *self.pool;
  if (count <= 1 || pool.isBusy.exchange(true, std::memory_order_acquire)) {
    for (int64_t index = 0; index < count; ++index)
      task(closure, index);
    return;
  }
  if (pool.threads < self.threads) {
    exgThreadPoolStop(&pool.workers);
    exgThreadPoolStart(&pool.workers, self.threads);
    pool.threads = self.threads;
  }
  exgThreadPoolRun(pool.workers.pool, self.threads, &self.context, task,
                   closure, count);
  pool.isBusy.store(false, std::memory_order_release);
}
