/*===- Queue.h - Launches and regions that await the driver -------*- C -*-===*\
|*                                                                            *|
|* An *entry* is a run of words. That of a launch is the number of its kernel *|
|* and its arguments. That of an open is a marker and the index of the word   *|
|* to test, and that of a close is a marker alone.                            *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_QUEUE_H
#define EXG_RUNTIME_QUEUE_H

#include "Runtime/Launcher.h"

#include <stdbool.h>

enum {
  kExgQueueEntries = 256,
  kExgQueueWords = 8192,
  kExgMaxLaunchWords = 1 + kExgMaxKernelArguments,
};

/// The markers, which no kernel has as its number.
enum {
  kExgOpenIf = -1,
  kExgOpenWhile = -2,
  kExgOpenCancellableWhile = -3,
  kExgClose = -4,
};

typedef struct ExgQueue {
  size_t numEntries;
  /// Entry I is the words from `starts[I]` up to `starts[I + 1]`.
  size_t starts[kExgQueueEntries + 1];
  uint64_t words[kExgQueueWords];
} ExgQueue;

/// Consecutive entries, in which each open has its close.
typedef struct ExgEntries {
  const uint64_t *begin, *end;
} ExgEntries;

/// Returns the number of a kernel, or a marker.
static inline int64_t getKind(const uint64_t *entry) {
  return (int64_t)entry[0];
}

static inline bool isLaunch(const uint64_t *entry) {
  return getKind(entry) >= 0;
}

static inline size_t countOperands(const ExgDeviceCode *code, int64_t kind) {
  if (kind >= 0)
    return (size_t)code->kernels[kind].numArguments;
  return kind == kExgClose ? 0 : 1;
}

static inline const uint64_t *getNext(const ExgDeviceCode *code,
                                      const uint64_t *entry) {
  return entry + 1 + countOperands(code, getKind(entry));
}

static inline size_t countWords(ExgEntries entries) {
  return (size_t)(entries.end - entries.begin);
}

static inline ExgEntries getFront(const ExgQueue *queue, size_t count) {
  return (ExgEntries){queue->words, &queue->words[queue->starts[count]]};
}

#pragma GCC visibility push(hidden)

/// Returns the entries between an open and its close.
ExgEntries exgGetBody(const ExgDeviceCode *code, const uint64_t *open);

/// Appends an entry, for which there must be room.
void exgQueueAppend(ExgQueue *queue, int64_t kind, const uint64_t *operands,
                    size_t numOperands);

/// Whether there is some launch that would not fit.
bool exgQueueIsFull(const ExgQueue *queue);

/// Returns how many launches to submit from a full queue, so that a loop gives
/// the same batch every time. What remains does not fill the queue.
size_t exgQueueCountWholePeriods(const ExgQueue *queue);

void exgQueueDropFront(ExgQueue *queue, size_t count);

#pragma GCC visibility pop

#endif // EXG_RUNTIME_QUEUE_H
