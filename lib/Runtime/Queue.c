//===- Queue.c - Launches and regions that await the driver ---------------===//

#include "Runtime/Queue.h"

#include <string.h>

_Static_assert(kExgQueueWords / 2 >= kExgMaxLaunchWords,
               "a half-full queue must have room for any launch");
_Static_assert((int)kExgQueueEntries >= kExgMaxRegionEntries &&
                   (int)kExgQueueWords >= kExgMaxRegionWords,
               "an empty queue must have room for any region");

ExgEntries exgGetBody(const ExgDeviceCode *code, const uint64_t *open) {
  const uint64_t *begin = getNext(code, open);
  const uint64_t *entry = begin;
  while (getKind(entry) != kExgClose)
    entry =
        getNext(code, isLaunch(entry) ? entry : exgGetBody(code, entry).end);
  return (ExgEntries){begin, entry};
}

void exgQueueAppend(ExgQueue *queue, int64_t kind, const uint64_t *operands,
                    size_t numOperands) {
  size_t end = queue->starts[queue->numEntries];
  queue->words[end++] = (uint64_t)kind;
  for (size_t i = 0; i < numOperands; ++i)
    queue->words[end++] = operands[i];
  queue->starts[++queue->numEntries] = end;
}

bool exgQueueIsFull(const ExgQueue *queue) {
  return queue->numEntries == kExgQueueEntries ||
         queue->starts[queue->numEntries] + kExgMaxLaunchWords > kExgQueueWords;
}

/// Whether each launch of the later half repeats the one `period` before it,
/// if there is one. The earlier half may hold what came before the loop.
static bool hasPeriod(const ExgQueue *queue, size_t period) {
  size_t end = queue->numEntries;
  size_t begin = period > end / 2 ? period : end / 2;
  const size_t *starts = queue->starts;
  size_t numWords = starts[end] - starts[begin];
  // A kernel fixes the length of its launch, so equal words are equal launches.
  return memcmp(&queue->words[starts[begin]],
                &queue->words[starts[begin - period]],
                numWords * sizeof(uint64_t)) == 0;
}

size_t exgQueueCountWholePeriods(const ExgQueue *queue) {
  size_t count = queue->numEntries;
  // The remainder repeats launches that are submitted, so it is at most half.
  for (size_t period = 1; period < count; ++period)
    if (hasPeriod(queue, period))
      return count - count % period;
  return count;
}

void exgQueueDropFront(ExgQueue *queue, size_t count) {
  size_t dropped = queue->starts[count];
  size_t kept = queue->starts[queue->numEntries] - dropped;
  memmove(queue->words, &queue->words[dropped], kept * sizeof(uint64_t));
  queue->numEntries -= count;
  for (size_t i = 0; i <= queue->numEntries; ++i)
    queue->starts[i] = queue->starts[i + count] - dropped;
}
