//===- Regions.c - Branches and loops that the device controls ------------===//

#include "Runtime/Regions.h"
#include "Runtime/Streams.h"

/// Whether the body of the region of `open` is to run now.
static bool testRegion(ExgContext *context, const uint64_t *open) {
  ExgDevice *device = context->device;
  if (getKind(open) == kExgOpenCancellableWhile)
    pollCancellation(context);
  uint64_t word = open[1];
  return !isStopped(device) && fetchMailbox(device, 1 + word) &&
         exgAwaitKernels(context) && device->hostMailbox[0] == 0 &&
         device->hostMailbox[word] != 0;
}

static void walk(ExgContext *context, ExgEntries entries) {
  ExgDevice *device = context->device;
  while (!isStopped(device)) {
    const uint64_t *open = entries.begin;
    while (open != entries.end && isLaunch(open))
      open = getNext(device->code, open);
    exgSubmitLaunches(device, (ExgEntries){entries.begin, open});
    if (open == entries.end)
      return;

    ExgEntries body = exgGetBody(device->code, open);
    while (testRegion(context, open)) {
      walk(context, body);
      if (getKind(open) == kExgOpenIf)
        break;
    }
    entries.begin = getNext(device->code, body.end);
  }
}

static bool hasCancellableLoop(const ExgDeviceCode *code, ExgEntries entries) {
  for (const uint64_t *entry = entries.begin; entry != entries.end;
       entry = getNext(code, entry))
    if (getKind(entry) == kExgOpenCancellableWhile)
      return true;
  return false;
}

void exgSubmitRegion(ExgContext *context, ExgEntries region) {
  ExgDevice *device = context->device;
  if (device->hasConditionalNodes) {
    if (exgSubmitGraph(device, region)) {
      device->mayBeLooping |= hasCancellableLoop(device->code, region);
      return;
    }
    // A driver may have the functions, and yet refuse them on this system.
    if (device->cause != kCudaErrorNotSupported)
      return;
    device->hasConditionalNodes = false;
    clearError(device);
  }
  walk(context, region);
}
