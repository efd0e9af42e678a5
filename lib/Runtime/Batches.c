//===- Batches.c - The cache of graphs ------------------------------------===//

#include "Runtime/Batches.h"
#include "Runtime/DeviceState.h"

#include <stdlib.h>
#include <string.h>

/// A graph of one kernel saves nothing.
enum { kMinGraphLaunches = 2 };

static size_t countLaunches(const ExgDeviceCode *code, ExgEntries entries) {
  size_t count = 0;
  for (const uint64_t *entry = entries.begin; entry != entries.end;
       entry = getNext(code, entry))
    count += isLaunch(entry);
  return count;
}

//===----------------------------------------------------------------------===//
// Searching
//===----------------------------------------------------------------------===//

static ExgBatch *findEqual(ExgBatchCache *cache, ExgEntries entries) {
  size_t numWords = countWords(entries);
  for (size_t i = 0; i < kExgCachedBatches; ++i) {
    ExgBatch *batch = &cache->batches[i];
    if (batch->numWords == numWords &&
        memcmp(batch->words, entries.begin, numWords * sizeof(uint64_t)) == 0)
      return batch;
  }
  return NULL;
}

static bool differsOnlyInArguments(const ExgDeviceCode *code,
                                   const ExgBatch *batch, ExgEntries entries) {
  if (batch->numWords != countWords(entries))
    return false;
  for (const uint64_t *entry = entries.begin; entry != entries.end;
       entry = getNext(code, entry)) {
    const uint64_t *cached = &batch->words[entry - entries.begin];
    bool isOpening = !isLaunch(entry) && getKind(entry) != kExgClose;
    if (cached[0] != entry[0] || (isOpening && cached[1] != entry[1]))
      return false;
  }
  return true;
}

/// A graph that is built already comes first, and then recent use.
static bool isBetterToPatch(const ExgBatch *batch, const ExgBatch *other) {
  bool isBuilt = batch->graph.executable;
  bool isOtherBuilt = other->graph.executable;
  return isBuilt == isOtherBuilt ? batch->lastUse > other->lastUse : isBuilt;
}

static ExgBatch *findPatchable(ExgDevice *device, ExgEntries entries) {
  ExgBatch *best = NULL;
  for (size_t i = 0; i < kExgCachedBatches; ++i) {
    ExgBatch *batch = &device->cache.batches[i];
    if ((!best || isBetterToPatch(batch, best)) &&
        differsOnlyInArguments(device->code, batch, entries))
      best = batch;
  }
  return best;
}

static ExgBatch *findLeastRecentlyUsed(ExgBatchCache *cache) {
  ExgBatch *oldest = &cache->batches[0];
  for (size_t i = 1; i < kExgCachedBatches; ++i)
    if (cache->batches[i].lastUse < oldest->lastUse)
      oldest = &cache->batches[i];
  return oldest;
}

/// Returns the batch whose graph is to run `entries`, if there is one.
static ExgBatch *findBatch(ExgDevice *device, ExgEntries entries) {
  ExgBatch *equal = findEqual(&device->cache, entries);
  if (equal)
    return equal;
  bool isFull = findLeastRecentlyUsed(&device->cache)->words;
  return isFull ? findPatchable(device, entries) : NULL;
}

//===----------------------------------------------------------------------===//
// Changing the cache
//===----------------------------------------------------------------------===//

static void forgetBatch(ExgDevice *device, ExgBatch *batch) {
  exgDestroyGraph(device, &batch->graph);
  free(batch->words);
  *batch = (ExgBatch){0};
}

/// Returns null if the host is out of memory.
static ExgBatch *rememberBatch(ExgDevice *device, ExgEntries entries) {
  size_t numWords = countWords(entries);
  uint64_t *words =
      malloc(numWords * sizeof *words +
             countLaunches(device->code, entries) * sizeof(CudaGraphNode));
  if (!words)
    return NULL;
  memcpy(words, entries.begin, numWords * sizeof *words);

  ExgBatch *batch = findLeastRecentlyUsed(&device->cache);
  forgetBatch(device, batch);
  *batch = (ExgBatch){.words = words,
                      .numWords = numWords,
                      .graph.nodes = (CudaGraphNode *)&words[numWords],
                      .lastUse = ++device->cache.clock};
  return batch;
}

void exgForgetBatches(ExgDevice *device) {
  for (size_t i = 0; i < kExgCachedBatches; ++i)
    forgetBatch(device, &device->cache.batches[i]);
}

//===----------------------------------------------------------------------===//
// Submitting
//===----------------------------------------------------------------------===//

static bool replay(ExgDevice *device, ExgBatch *batch, ExgEntries entries) {
  ExgGraph *graph = &batch->graph;
  if (graph->executable ? !exgPatchGraph(device, graph, batch->words, entries)
                        : !exgBuildGraph(device, graph, entries)) {
    forgetBatch(device, batch);
    return false;
  }
  memcpy(batch->words, entries.begin, batch->numWords * sizeof(uint64_t));
  batch->lastUse = ++device->cache.clock;
  return EXG_CALL(device, cuGraphLaunch, graph->executable, device->stream);
}

bool exgSubmitLaunches(ExgDevice *device, ExgEntries launches) {
  if (countLaunches(device->code, launches) < kMinGraphLaunches)
    return exgLaunchEach(device, launches);
  ExgBatch *batch = findBatch(device, launches);
  if (batch)
    return replay(device, batch, launches);
  // If there is no memory for it, that only costs the replay.
  if (exgLaunchEach(device, launches))
    rememberBatch(device, launches);
  return !device->failed;
}

bool exgSubmitGraph(ExgDevice *device, ExgEntries entries) {
  ExgBatch *batch = findBatch(device, entries);
  if (!batch)
    batch = rememberBatch(device, entries);
  if (!batch)
    return fail(device, "out of host memory while building a graph");
  return !device->failed && replay(device, batch, entries);
}
