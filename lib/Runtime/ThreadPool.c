/*===- ThreadPool.c - A parallel-for for compiled code --------------------===*\
|*                                                                            *|
|* Kernels last microseconds, so workers spin between them, and sleep only    *|
|* once the caller has gone quiet.                                            *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include "exg-c/ThreadPool.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { kCacheLine = 64, kPollsBeforeYield = 2000 };

/// A few times what it takes to wake a thread. It is a time, and not a count,
/// so that workers that share a CPU spin no longer than one would.
enum { kSpinNanoseconds = 200000 };

/// The consecutive tasks of a job that one thread takes, unless another runs
/// out of its own first. The same thread takes the same share of each job, and
/// so finds that part of the data in its cache.
typedef struct Share {
  // A thread claims a task before it reads the rest, which stays until all
  // tasks are done, so a late worker never sees half of the next job.
  alignas(kCacheLine) _Atomic int64_t unclaimed;
  _Atomic int64_t unfinished;
  ExgTask task;
  void *closure;
  int64_t end;
  /// Whether some share of the job has more than one task.
  bool isWorthHelping;

  struct Pool *pool;
  pthread_t worker;
} Share;

typedef struct Pool {
  atomic_bool isStopping;
  atomic_int sleepers;
  pthread_mutex_t mutex;
  pthread_cond_t wakeUp;
  /// The child of a fork has the pool, but none of its workers.
  pid_t process;
  int32_t numThreads;

  /// The first is the caller's.
  Share shares[];
} Pool;

static bool needsWorker(Share *share) {
  return share->unclaimed > 0 || share->pool->isStopping;
}

static bool isFinished(Share *share) { return share->unfinished == 0; }

/// Polls for some tens of microseconds, then gives other threads a turn.
static bool spinBriefly(Share *share, bool (*isDone)(Share *)) {
  for (int poll = 0; poll < kPollsBeforeYield; ++poll) {
    if (isDone(share))
      return true;
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
  }
  sched_yield();
  return false;
}

/// Returns whether the other shares are worth a look.
static bool runUnclaimedTasks(Share *share) {
  bool isWorthHelping = false;
  for (int64_t left = share->unclaimed; left > 0;) {
    if (!atomic_compare_exchange_weak(&share->unclaimed, &left, left - 1))
      continue;
    isWorthHelping = share->isWorthHelping;
    share->task(share->closure, share->end - left);
    --share->unfinished;
    --left;
  }
  return isWorthHelping;
}

static void helpOthers(Pool *pool, const Share *own) {
  for (int32_t step = 1; step < pool->numThreads; ++step)
    runUnclaimedTasks(
        &pool->shares[(own - pool->shares + step) % pool->numThreads]);
}

static void sleepUntilNeeded(Share *share) {
  Pool *pool = share->pool;
  pthread_mutex_lock(&pool->mutex);
  ++pool->sleepers;
  while (!needsWorker(share))
    pthread_cond_wait(&pool->wakeUp, &pool->mutex);
  --pool->sleepers;
  pthread_mutex_unlock(&pool->mutex);
}

static void wakeSleepers(Pool *pool) {
  if (pool->sleepers == 0 || pool->process != getpid())
    return;
  pthread_mutex_lock(&pool->mutex);
  pthread_cond_broadcast(&pool->wakeUp);
  pthread_mutex_unlock(&pool->mutex);
}

static int64_t readNanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void awaitTasks(Share *share) {
  if (spinBriefly(share, needsWorker))
    return;
  int64_t start = readNanoseconds();
  while (!spinBriefly(share, needsWorker))
    if (readNanoseconds() - start > kSpinNanoseconds)
      sleepUntilNeeded(share);
}

static void *work(void *argument) {
  Share *share = argument;
  while (!share->pool->isStopping) {
    awaitTasks(share);
    if (runUnclaimedTasks(share))
      helpOthers(share->pool, share);
  }
  return NULL;
}

/// The answer is left to the workers, which must ask for themselves.
static void askWhileWaiting(const ExgContext *context) {
  if (context && context->isCancelled)
    context->isCancelled(context->cancelData);
}

void exgThreadPoolRun(void *workers, int32_t limit, const ExgContext *watched,
                      ExgTask task, void *closure, int64_t count) {
  Pool *pool = workers;
  if (!pool || count <= 1) {
    for (int64_t index = 0; index < count; ++index)
      task(closure, index);
    return;
  }
  int64_t threads = count < pool->numThreads ? count : pool->numThreads;
  if (threads > limit)
    threads = limit;
  for (int64_t thread = threads - 1; thread >= 0; --thread) {
    Share *share = &pool->shares[thread];
    share->task = task;
    share->closure = closure;
    share->end = count * (thread + 1) / threads;
    share->isWorthHelping = count > threads;
    int64_t size = share->end - count * thread / threads;
    atomic_store_explicit(&share->unfinished, size, memory_order_relaxed);
    share->unclaimed = size;
  }
  wakeSleepers(pool);
  for (int64_t thread = 0; thread < threads; ++thread)
    runUnclaimedTasks(&pool->shares[thread]);
  for (int64_t thread = 0; thread < threads; ++thread)
    while (!spinBriefly(&pool->shares[thread], isFinished))
      askWhileWaiting(watched);
}

static void parallelFor(void *pool, ExgTask task, void *closure,
                        int64_t count) {
  exgThreadPoolRun(pool, INT32_MAX, NULL, task, closure, count);
}

void exgThreadPoolStart(ExgContext *context, int32_t threads) {
  Pool *pool =
      threads > 1
          ? aligned_alloc(kCacheLine, sizeof(Pool) + threads * sizeof(Share))
          : NULL;
  context->parallelFor = parallelFor;
  context->pool = pool;
  if (!pool)
    return;
  *pool = (Pool){.mutex = PTHREAD_MUTEX_INITIALIZER,
                 .wakeUp = PTHREAD_COND_INITIALIZER,
                 .process = getpid(),
                 .numThreads = 1};
  for (int32_t thread = 0; thread < threads; ++thread)
    pool->shares[thread] = (Share){.pool = pool};
  for (Share *share = pool->shares + 1;
       pool->numThreads < threads &&
       pthread_create(&share->worker, NULL, work, share) == 0;
       ++share)
    ++pool->numThreads;
}

void exgThreadPoolStop(ExgContext *context) {
  Pool *pool = context->pool;
  context->parallelFor = NULL;
  context->pool = NULL;
  if (!pool)
    return;
  if (pool->process == getpid()) {
    pool->isStopping = true;
    wakeSleepers(pool);
    for (int32_t thread = 1; thread < pool->numThreads; ++thread)
      pthread_join(pool->shares[thread].worker, NULL);
    pthread_cond_destroy(&pool->wakeUp);
    pthread_mutex_destroy(&pool->mutex);
  }
  free(pool);
}
