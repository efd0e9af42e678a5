/*===- ThreadPool.h - A parallel-for for compiled code ------------*- C -*-===*\
|*                                                                            *|
|* For callers that have no threads of their own to offer.                    *|
|* See docs/reference/abi.md.                                                 *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_C_THREADPOOL_H
#define EXG_C_THREADPOOL_H

#include "exg-c/ABI.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Gives `context` a pool of its own. `threads` includes the calling thread. If
/// fewer can be started, those run all the tasks.
void exgThreadPoolStart(ExgContext *context, int32_t threads);
void exgThreadPoolStop(ExgContext *context);

/// The parallel-for of the pool `workers`, on at most `limit` of its threads.
/// While it waits for them, it goes on calling the `isCancelled` of `watched`,
/// for one that learns its answer only on the calling thread. `watched` may be
/// null.
void exgThreadPoolRun(void *workers, int32_t limit, const ExgContext *watched,
                      ExgTask task, void *closure, int64_t count);

#ifdef __cplusplus
}
#endif

#endif // EXG_C_THREADPOOL_H
