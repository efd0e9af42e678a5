//===- ThreadPool.h - The parallel-for of compiled code ---------*- C++ -*-===//

#ifndef EXG_RUNTIME_THREADPOOL_H
#define EXG_RUNTIME_THREADPOOL_H

#include "exg-c/ABI.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace mlir::exg::runtime {

/// Runs the tasks of one caller at a time. Kernels last microseconds, so
/// workers spin between them, and sleep only once the caller has gone quiet.
class ThreadPool {
public:
  /// `threads` includes the calling thread.
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();

  /// Runs `task(closure, i)` for each i in [0, count) and waits for all.
  void parallelFor(ExgTask task, void *closure, int64_t count);

  /// Returns a context whose parallel-for uses this pool.
  ExgContext createContext();

private:
  void work();
  /// Runs tasks until none is left to claim.
  void runUnclaimedTasks();
  bool needsWorkers() const { return unclaimed > 0 || stopping; }

  // A thread claims a task before it reads the job, and the job stays until
  // all its tasks are done, so a late worker never sees half of the next one.
  alignas(64) std::atomic<int64_t> unclaimed = 0;
  std::atomic<int64_t> unfinished = 0;
  ExgTask currentTask = nullptr;
  void *currentClosure = nullptr;

  alignas(64) std::atomic<bool> stopping = false;
  std::atomic<unsigned> sleepers = 0;
  std::mutex mutex;
  std::condition_variable wakeUp;
  std::vector<std::thread> workers;
};

} // namespace mlir::exg::runtime

#endif // EXG_RUNTIME_THREADPOOL_H
