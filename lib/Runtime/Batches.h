/*===- Batches.h - The queue of launches and the graph cache ------*- C -*-===*\
|*                                                                            *|
|* A batch is launched kernel by kernel the first time, captured as a graph   *|
|* the second time, and replayed from then on. Graphs hold their arguments,   *|
|* so two batches are the same only if all of their words are.                *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_BATCHES_H
#define EXG_RUNTIME_BATCHES_H

#include "Runtime/Launcher.h"

#include <stdbool.h>

enum {
  kExgQueueLaunches = 256,
  kExgQueueWords = 8192,
  kExgCachedBatches = 256,
};

/// A launch is a run of words: the number of its kernel, then its arguments.
typedef struct ExgQueue {
  size_t numLaunches;
  /// Launch I is the words from `starts[I]` up to `starts[I + 1]`.
  size_t starts[kExgQueueLaunches + 1];
  uint64_t words[kExgQueueWords];
} ExgQueue;

/// An entry of the cache. It is all zero while unused.
typedef struct ExgBatch {
  uint64_t *words;
  size_t numWords;
  /// Null until the batch comes a second time.
  CudaGraphExec graph;
  uint64_t lastUse;
} ExgBatch;

typedef struct ExgBatchCache {
  ExgBatch batches[kExgCachedBatches];
  /// Counts the uses of batches.
  uint64_t clock;
} ExgBatchCache;

#pragma GCC visibility push(hidden)

/// Appends a launch to a queue that is not full.
void exgQueueAppend(ExgQueue *queue, int64_t kernel, const uint64_t *arguments,
                    size_t numArguments);

/// Whether there is some launch that would not fit.
bool exgQueueIsFull(const ExgQueue *queue);

/// Returns how many launches to submit from a full queue, so that a loop gives
/// the same batch every time. What remains does not fill the queue.
size_t exgQueueCountWholePeriods(const ExgQueue *queue);

/// Takes the first `count` launches off the queue and runs them. The device's
/// context must be current.
bool exgSubmitBatch(struct ExgDevice *device, size_t count);

/// Empties the cache. The device's context should be current.
void exgForgetBatches(struct ExgDevice *device);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_BATCHES_H
