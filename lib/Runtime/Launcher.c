//===- Launcher.c - What compiled host code asks of a GPU -----------------===//

#include "Runtime/Launcher.h"
#include "Runtime/ConditionKernel.h"
#include "Runtime/Regions.h"
#include "Runtime/Streams.h"

#include <inttypes.h>

/// So many that a wait after them costs next to nothing.
enum { kMaxUnreadEntries = 1 << 14 };

/// Returns the status of the call, as far as the host knows it.
static ExgStatus reportCall(ExgContext *context) {
  const ExgDevice *device = context->device;
  if (device->failed || !device->cancelled)
    return report(context);
  context->failure = "the call was cancelled";
  return ExgStatusCancelled;
}

/// Returns the status of the call after the mailbox has been read.
static ExgStatus reportKernels(ExgContext *context) {
  const ExgDevice *device = context->device;
  const char *messages = device->code->messages;
  if (device->failed || !messages || device->hostMailbox[0] == 0 ||
      device->hostMailbox[0] == kExgCancelledMark)
    return reportCall(context);
  context->failure = &messages[device->hostMailbox[0] - 1];
  return ExgStatusUnpredictable;
}

//===----------------------------------------------------------------------===//
// Submitting
//===----------------------------------------------------------------------===//

/// Takes the first `count` entries off the queue, and submits them unless the
/// call has stopped. They are either all launches, or one region.
static void submit(ExgContext *context, size_t count) {
  ExgDevice *device = context->device;
  ExgEntries entries = getFront(&device->queue, count);
  if (count > 0 && !isStopped(device)) {
    device->unawaitedEntries += count;
    if (isLaunch(entries.begin))
      exgSubmitLaunches(device, entries);
    else
      exgSubmitRegion(context, entries);
  }
  exgQueueDropFront(&device->queue, count);
}

/// Submits entries in the middle of a call.
static void flush(ExgContext *context, size_t count) {
  ExgDevice *device = context->device;
  if (count == 0 || !pushContext(device))
    return;
  // What the driver has cannot be cancelled, and it blocks if it has too much.
  if (context->isCancelled &&
      device->unawaitedEntries + count > kExgQueueEntries)
    exgAwaitKernels(context);
  submit(context, count);
  popContext(device);
}

/// Runs what is queued, and copies the first `numWords` of the mailbox.
static void finishKernels(ExgContext *context, size_t numWords) {
  ExgDevice *device = context->device;
  device->unreadEntries = 0;
  if (!pushContext(device))
    return;
  submit(context, device->queue.numEntries);
  if (!device->failed && numWords > 0)
    fetchMailbox(device, numWords);
  // Also after an error, as the caller may go on to free the kernels' buffers.
  exgAwaitKernels(context);
  popContext(device);
}

/// Submits what is queued, and waits only after an error.
static void leaveKernels(ExgContext *context) {
  ExgDevice *device = context->device;
  if (!pushContext(device))
    return;
  submit(context, device->queue.numEntries);
  if (device->failed || !exgLeavePending(device))
    exgAwaitKernels(context);
  popContext(device);
}

//===----------------------------------------------------------------------===//
// Launches and regions
//===----------------------------------------------------------------------===//

/// Queues an entry, unless the call has stopped or a region would overflow.
static bool append(ExgDevice *device, int64_t kind, const uint64_t *operands) {
  if (isStopped(device))
    return false;
  ExgQueue *queue = &device->queue;
  size_t numOperands = countOperands(device->code, kind);
  if (device->numOpenRegions > 0 &&
      (queue->numEntries == kExgMaxRegionEntries ||
       queue->starts[queue->numEntries] + 1 + numOperands > kExgMaxRegionWords))
    return fail(device,
                "a region has more than %d entries or %d words; split it",
                kExgMaxRegionEntries, kExgMaxRegionWords);
  exgQueueAppend(queue, kind, operands, numOperands);
  ++device->unreadEntries;
  return true;
}

/// Reads the mailbox now and then. Else a loop on the host that only a check on
/// the device ends would run for ever.
static ExgStatus watchChecks(ExgContext *context) {
  const ExgDevice *device = context->device;
  if (device->code->messages && device->unreadEntries >= kMaxUnreadEntries)
    return exgDeviceRead(context, NULL, 0);
  return reportCall(context);
}

ExgStatus exgDeviceLaunch(ExgContext *context, int64_t kernel,
                          const uint64_t *arguments) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (kernel < 0 || kernel >= device->code->numKernels)
    fail(device, "the module has no kernel %" PRId64, kernel);
  if (!append(device, kernel, arguments) || device->numOpenRegions > 0)
    return reportCall(context);
  if (exgQueueIsFull(&device->queue))
    flush(context, exgQueueCountWholePeriods(&device->queue));
  return watchChecks(context);
}

static ExgStatus openRegion(ExgContext *context, int64_t marker, int64_t word) {
  ExgDevice *device = context->device;
  if (word < 1 || word > device->code->maxResults)
    fail(device,
         "a region cannot test word %" PRId64 " of a mailbox of %" PRId64, word,
         device->code->maxResults);
  if (device->numOpenRegions == 0)
    flush(context, device->queue.numEntries);
  uint64_t operand = (uint64_t)word;
  if (append(device, marker, &operand))
    ++device->numOpenRegions;
  return reportCall(context);
}

ExgStatus exgDeviceOpenIf(ExgContext *context, int64_t word) {
  if (!isOpen(context))
    return refuseUnopened(context);
  return openRegion(context, kExgOpenIf, word);
}

ExgStatus exgDeviceOpenWhile(ExgContext *context, int64_t word) {
  if (!isOpen(context))
    return refuseUnopened(context);
  // Any other loop may outlast its call, and a later call must not stop it.
  return openRegion(
      context, context->isCancelled ? kExgOpenCancellableWhile : kExgOpenWhile,
      word);
}

ExgStatus exgDeviceCloseRegion(ExgContext *context) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (isStopped(device))
    return reportCall(context);
  if (device->numOpenRegions == 0) {
    fail(device, "there is no open region to close");
    return report(context);
  }

  ExgQueue *queue = &device->queue;
  const uint64_t *last = &queue->words[queue->starts[queue->numEntries - 1]];
  // An empty branch is not worth its test.
  if (getKind(last) == kExgOpenIf)
    --queue->numEntries;
  else if (!append(device, kExgClose, NULL))
    return report(context);
  if (--device->numOpenRegions > 0)
    return ExgStatusValid;
  flush(context, queue->numEntries);
  return watchChecks(context);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static void discardQueue(ExgDevice *device) {
  device->queue.numEntries = 0;
  device->numOpenRegions = 0;
}

ExgStatus exgDeviceBegin(ExgContext *context, const ExgDeviceCode *code) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (device->code != code)
    return refuse(context, "the GPU was opened for another module; pass this "
                           "module's exg_device_code to exgDeviceOpen");

  context->failure = NULL;
  device->cancelled = false;
  device->unawaitedEntries = 0;
  if (beginOperation(device) && pushContext(device)) {
    if (exgStopAbandonedLoops(device) && exgJoinEarlierWork(device) &&
        !device->mailboxIsClear)
      clearMailbox(device);
    popContext(device);
  }
  discardQueue(device);
  // A check may fail from here on, until `exgDeviceEnd` sees that none has.
  if (code->messages)
    device->mailboxIsClear = false;
  return report(context);
}

ExgStatus exgDeviceRead(ExgContext *context, uint64_t *results, int64_t count) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (!checkOutsideRegions(device))
    return reportCall(context);
  if (count < 0 || count > device->code->maxResults) {
    fail(device, "cannot read %" PRId64 " results from a mailbox of %" PRId64,
         count, device->code->maxResults);
    return report(context);
  }

  finishKernels(context, 1 + (size_t)count);
  ExgStatus status = reportKernels(context);
  if (status == ExgStatusValid)
    for (int64_t i = 0; i < count; ++i)
      results[i] = device->hostMailbox[1 + i];
  return status;
}

ExgStatus exgDeviceEnd(ExgContext *context, ExgStatus status) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (status == ExgStatusCancelled)
    device->cancelled = true;
  if (status == ExgStatusValid && !isStopped(device))
    checkOutsideRegions(device);
  if (device->numOpenRegions > 0)
    discardQueue(device);

  bool hasChecks = device->code->messages;
  if (hasCallersStream(device) && status == ExgStatusValid && !hasChecks &&
      !device->mayBeLooping)
    leaveKernels(context);
  else
    finishKernels(context, hasChecks ? 1 : 0);

  ExgStatus deviceStatus = reportKernels(context);
  if (deviceStatus != ExgStatusValid)
    return deviceStatus;
  device->mailboxIsClear = true;
  return status;
}
