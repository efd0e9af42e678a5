/*===- Batches.h - The cache of graphs ----------------------------*- C -*-===*\
|*                                                                            *|
|* A *batch* is the entries that go to the driver together. It is launched    *|
|* kernel by kernel the first time, and as a graph from then on.              *|
|*                                                                            *|
|* Graphs hold their arguments. Once the cache is full, a new batch takes over*|
|* the *most* recently used graph that differs only in arguments, and patches *|
|* them. To evict the least recently used would lose, in a long loop, each    *|
|* graph just before it is needed again.                                      *|
|*                                                                            *|
|* The device's context must be current for all of these functions.           *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_BATCHES_H
#define EXG_RUNTIME_BATCHES_H

#include "Runtime/Graphs.h"

enum { kExgCachedBatches = 256 };

/// It is all zero while unused.
typedef struct ExgBatch {
  /// The allocation also holds the nodes of the graph.
  uint64_t *words;
  size_t numWords;
  /// Not built until it is needed.
  ExgGraph graph;
  uint64_t lastUse;
} ExgBatch;

typedef struct ExgBatchCache {
  ExgBatch batches[kExgCachedBatches];
  /// Counts the uses of batches.
  uint64_t clock;
} ExgBatchCache;

#pragma GCC visibility push(hidden)

/// Submits a batch that has no region.
bool exgSubmitLaunches(struct ExgDevice *device, ExgEntries launches);

/// Submits a batch as a graph, even if it is new.
bool exgSubmitGraph(struct ExgDevice *device, ExgEntries entries);

/// Empties the cache.
void exgForgetBatches(struct ExgDevice *device);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_BATCHES_H
