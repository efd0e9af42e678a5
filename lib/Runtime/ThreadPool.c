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
#include <unistd.h>

enum { kCacheLine = 64, kPollsBeforeYield = 2000, kYieldsBeforeSleep = 50 };

typedef struct Pool {
  // A thread claims a task before it reads the job, and the job stays until
  // all its tasks are done, so a late worker never sees half of the next one.
  alignas(kCacheLine) _Atomic int64_t unclaimed;
  _Atomic int64_t unfinished;
  ExgTask task;
  void *closure;

  alignas(kCacheLine) atomic_bool isStopping;
  atomic_int sleepers;
  pthread_mutex_t mutex;
  pthread_cond_t wakeUp;
  pthread_t *workers;
  int32_t numWorkers;
  /// The child of a fork has the pool, but none of its workers.
  pid_t process;
} Pool;

static bool needsWorkers(Pool *pool) {
  return pool->unclaimed > 0 || pool->isStopping;
}

static bool isFinished(Pool *pool) { return pool->unfinished == 0; }

/// Polls for some tens of microseconds, then gives other threads a turn.
static bool spinBriefly(Pool *pool, bool (*isDone)(Pool *)) {
  for (int poll = 0; poll < kPollsBeforeYield; ++poll) {
    if (isDone(pool))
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

static void runUnclaimedTasks(Pool *pool) {
  for (int64_t index = pool->unclaimed; index > 0;) {
    if (!atomic_compare_exchange_weak(&pool->unclaimed, &index, index - 1))
      continue;
    pool->task(pool->closure, index);
    --pool->unfinished;
    index = pool->unclaimed;
  }
}

static void sleepUntilNeeded(Pool *pool) {
  pthread_mutex_lock(&pool->mutex);
  ++pool->sleepers;
  while (!needsWorkers(pool))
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

static void *work(void *argument) {
  Pool *pool = argument;
  for (int idleSpins = 0; !pool->isStopping;) {
    if (spinBriefly(pool, needsWorkers)) {
      runUnclaimedTasks(pool);
      idleSpins = 0;
    } else if (++idleSpins == kYieldsBeforeSleep) {
      sleepUntilNeeded(pool);
      idleSpins = 0;
    }
  }
  return NULL;
}

static void parallelFor(void *argument, ExgTask task, void *closure,
                        int64_t count) {
  Pool *pool = argument;
  if (!pool || count <= 1) {
    for (int64_t index = 0; index < count; ++index)
      task(closure, index);
    return;
  }
  pool->task = task;
  pool->closure = closure;
  // The caller always takes task 0, which keeps that share in its cache.
  atomic_store_explicit(&pool->unfinished, count - 1, memory_order_relaxed);
  pool->unclaimed = count - 1;
  wakeSleepers(pool);
  task(closure, 0);
  runUnclaimedTasks(pool);
  while (!spinBriefly(pool, isFinished))
    continue;
}

void exgThreadPoolStart(ExgContext *context, int32_t threads) {
  Pool *pool = threads > 1 ? aligned_alloc(kCacheLine, sizeof(Pool)) : NULL;
  context->parallelFor = parallelFor;
  context->pool = pool;
  if (!pool)
    return;
  *pool = (Pool){.mutex = PTHREAD_MUTEX_INITIALIZER,
                 .wakeUp = PTHREAD_COND_INITIALIZER,
                 .workers = calloc(threads - 1, sizeof(pthread_t)),
                 .process = getpid()};
  while (pool->workers && pool->numWorkers + 1 < threads &&
         pthread_create(&pool->workers[pool->numWorkers], NULL, work, pool) ==
             0)
    ++pool->numWorkers;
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
    for (int32_t worker = 0; worker < pool->numWorkers; ++worker)
      pthread_join(pool->workers[worker], NULL);
    pthread_cond_destroy(&pool->wakeUp);
    pthread_mutex_destroy(&pool->mutex);
  }
  free(pool->workers);
  free(pool);
}
