//===- Batches.c - The queue of launches and the graph cache --------------===//

#include "Runtime/Batches.h"
#include "Runtime/DeviceState.h"

#include <stdlib.h>
#include <string.h>

enum {
  kMaxLaunchWords = 1 + kExgMaxKernelArguments,
  /// A graph of one kernel saves nothing.
  kMinGraphLaunches = 2,
};

_Static_assert(kExgQueueWords / 2 >= kMaxLaunchWords,
               "a half-full queue must have room for any launch");

//===----------------------------------------------------------------------===//
// The queue
//===----------------------------------------------------------------------===//

void exgQueueAppend(ExgQueue *queue, int64_t kernel, const uint64_t *arguments,
                    size_t numArguments) {
  size_t end = queue->starts[queue->numLaunches];
  queue->words[end++] = (uint64_t)kernel;
  for (size_t i = 0; i < numArguments; ++i)
    queue->words[end++] = arguments[i];
  queue->starts[++queue->numLaunches] = end;
}

bool exgQueueIsFull(const ExgQueue *queue) {
  return queue->numLaunches == kExgQueueLaunches ||
         queue->starts[queue->numLaunches] + kMaxLaunchWords > kExgQueueWords;
}

/// Whether each launch of the later half repeats the one `period` before it,
/// if there is one. The earlier half may hold what came before the loop.
static bool hasPeriod(const ExgQueue *queue, size_t period) {
  size_t end = queue->numLaunches;
  size_t begin = period > end / 2 ? period : end / 2;
  const size_t *starts = queue->starts;
  size_t numWords = starts[end] - starts[begin];
  // A kernel fixes the length of its launch, so equal words are equal launches.
  return memcmp(&queue->words[starts[begin]],
                &queue->words[starts[begin - period]],
                numWords * sizeof(uint64_t)) == 0;
}

size_t exgQueueCountWholePeriods(const ExgQueue *queue) {
  size_t count = queue->numLaunches;
  // The remainder repeats launches that are submitted, so it is at most half.
  for (size_t period = 1; period < count; ++period)
    if (hasPeriod(queue, period))
      return count - count % period;
  return count;
}

static void dropFront(ExgQueue *queue, size_t count) {
  size_t dropped = queue->starts[count];
  size_t kept = queue->starts[queue->numLaunches] - dropped;
  memmove(queue->words, &queue->words[dropped], kept * sizeof(uint64_t));
  queue->numLaunches -= count;
  for (size_t i = 0; i <= queue->numLaunches; ++i)
    queue->starts[i] = queue->starts[i + count] - dropped;
}

//===----------------------------------------------------------------------===//
// The cache
//===----------------------------------------------------------------------===//

static ExgBatch *findBatch(ExgBatchCache *cache, const uint64_t *words,
                           size_t numWords) {
  for (size_t i = 0; i < kExgCachedBatches; ++i) {
    ExgBatch *batch = &cache->batches[i];
    if (batch->numWords == numWords &&
        memcmp(batch->words, words, numWords * sizeof *words) == 0)
      return batch;
  }
  return NULL;
}

static ExgBatch *findLeastRecentlyUsed(ExgBatchCache *cache) {
  ExgBatch *oldest = &cache->batches[0];
  for (size_t i = 1; i < kExgCachedBatches; ++i)
    if (cache->batches[i].lastUse < oldest->lastUse)
      oldest = &cache->batches[i];
  return oldest;
}

static bool forgetBatch(ExgDevice *device, ExgBatch *batch) {
  CudaGraphExec graph = batch->graph;
  free(batch->words);
  *batch = (ExgBatch){0};
  // The driver lets a graph that is in flight finish.
  return !graph || EXG_CALL(device, cuGraphExecDestroy, graph);
}

static bool rememberBatch(ExgDevice *device, const uint64_t *words,
                          size_t numWords) {
  uint64_t *copy = malloc(numWords * sizeof *words);
  // That only costs the replay.
  if (!copy)
    return true;
  memcpy(copy, words, numWords * sizeof *words);

  ExgBatch *batch = findLeastRecentlyUsed(&device->cache);
  bool evicted = forgetBatch(device, batch);
  *batch = (ExgBatch){
      .words = copy, .numWords = numWords, .lastUse = ++device->cache.clock};
  return evicted;
}

void exgForgetBatches(ExgDevice *device) {
  for (size_t i = 0; i < kExgCachedBatches; ++i)
    forgetBatch(device, &device->cache.batches[i]);
}

//===----------------------------------------------------------------------===//
// Submission
//===----------------------------------------------------------------------===//

static bool launchKernel(ExgDevice *device, uint64_t *words) {
  const ExgKernel *kernel = &device->code->kernels[words[0]];
  // The driver copies the values before it returns, also while capturing.
  void *parameters[kMaxLaunchWords];
  parameters[0] = &device->mailbox;
  for (int64_t i = 1; i <= kernel->numArguments; ++i)
    parameters[i] = &words[i];
  return EXG_CALL(device, cuLaunchKernel, device->functions[words[0]],
                  (unsigned)kernel->blocks, 1, 1, (unsigned)kernel->threads, 1,
                  1, (unsigned)kernel->sharedBytes, device->stream, parameters,
                  /*extra=*/NULL);
}

static bool launchEach(ExgDevice *device, size_t count) {
  ExgQueue *queue = &device->queue;
  for (size_t i = 0; i < count; ++i)
    if (!launchKernel(device, &queue->words[queue->starts[i]]))
      return false;
  return true;
}

/// Makes the graph of `batch`, the first `count` launches, without running it.
static bool captureBatch(ExgDevice *device, ExgBatch *batch, size_t count) {
  // This mode leaves other threads free to use CUDA meanwhile.
  if (!EXG_CALL(device, cuStreamBeginCapture, device->stream,
                kCudaCaptureThreadLocal))
    return false;
  bool launched = launchEach(device, count);

  // Even a failed capture must end, or the stream would stay unusable.
  CudaGraph graph = NULL;
  if (!EXG_CALL(device, cuStreamEndCapture, device->stream, &graph))
    return false;
  CudaGraphExec executable = NULL;
  if (launched && EXG_CALL(device, cuGraphInstantiateWithFlags, &executable,
                           graph, /*flags=*/0))
    batch->graph = executable;
  if (graph)
    EXG_CALL(device, cuGraphDestroy, graph);
  return !device->failed;
}

static bool runBatch(ExgDevice *device, size_t count) {
  if (count < kMinGraphLaunches)
    return launchEach(device, count);

  const uint64_t *words = device->queue.words;
  size_t numWords = device->queue.starts[count];
  ExgBatch *batch = findBatch(&device->cache, words, numWords);
  if (!batch)
    return launchEach(device, count) && rememberBatch(device, words, numWords);

  batch->lastUse = ++device->cache.clock;
  if (!batch->graph && !captureBatch(device, batch, count))
    return false;
  return EXG_CALL(device, cuGraphLaunch, batch->graph, device->stream);
}

bool exgSubmitBatch(ExgDevice *device, size_t count) {
  bool submitted = runBatch(device, count);
  dropFront(&device->queue, count);
  return submitted;
}
