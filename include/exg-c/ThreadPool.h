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

/// Makes a caller that waits for the workers go on calling `isCancelled`, for
/// one that learns its answer only on that thread. `context` must not move.
void exgThreadPoolWatch(ExgContext *context);

#ifdef __cplusplus
}
#endif

#endif // EXG_C_THREADPOOL_H
