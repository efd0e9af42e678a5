//===- Launcher.c - What compiled host code asks of a GPU -----------------===//

#include "Runtime/Launcher.h"
#include "Runtime/DeviceState.h"

#include <inttypes.h>

/// So many that a wait after them costs next to nothing.
enum { kMaxUnreadLaunches = 1 << 14 };

/// Runs what is queued, and copies the first `numWords` of the mailbox.
static void finishKernels(ExgDevice *device, size_t numWords) {
  device->unreadLaunches = 0;
  if (!pushContext(device))
    return;
  if (!device->failed && exgSubmitBatch(device, device->queue.numLaunches) &&
      numWords > 0)
    EXG_CALL(device, cuMemcpyDtoHAsync, device->hostMailbox, device->mailbox,
             numWords * sizeof(uint64_t), device->stream);
  // Also after an error, as the caller may go on to free the kernels' buffers.
  synchronize(device);
  popContext(device);
}

/// Returns what the device has to report after `finishKernels`.
static ExgStatus reportKernels(ExgContext *context) {
  const ExgDevice *device = context->device;
  const char *messages = device->code->messages;
  if (device->failed || !messages || device->hostMailbox[0] == 0)
    return report(context);
  context->failure = &messages[device->hostMailbox[0] - 1];
  return ExgStatusUnpredictable;
}

ExgStatus exgDeviceBegin(ExgContext *context, const ExgDeviceCode *code) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (device->code != code)
    return refuse(context, "the GPU was opened for another module; pass this "
                           "module's exg_device_code to exgDeviceOpen");

  context->failure = NULL;
  device->failed = false;
  device->queue.numLaunches = 0;
  if (pushContext(device)) {
    if (awaitDefaultStream(device) && !device->mailboxIsClear)
      clearMailbox(device);
    popContext(device);
  }
  // A check may fail from here on, until `exgDeviceEnd` sees that none has.
  if (code->messages)
    device->mailboxIsClear = false;
  return report(context);
}

ExgStatus exgDeviceLaunch(ExgContext *context, int64_t kernel,
                          const uint64_t *arguments) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (!device->failed && (kernel < 0 || kernel >= device->code->numKernels))
    fail(device, "the module has no kernel %" PRId64, kernel);
  if (device->failed)
    return report(context);

  ExgQueue *queue = &device->queue;
  exgQueueAppend(queue, kernel, arguments,
                 (size_t)device->code->kernels[kernel].numArguments);
  // Else a loop that only a check on the device ends would run for ever.
  if (device->code->messages && ++device->unreadLaunches == kMaxUnreadLaunches)
    return exgDeviceRead(context, NULL, 0);
  if (!exgQueueIsFull(queue))
    return ExgStatusValid;
  if (pushContext(device)) {
    // What the driver has cannot be cancelled, so it gets a batch at a time.
    if (!context->isCancelled || synchronize(device))
      exgSubmitBatch(device, exgQueueCountWholePeriods(queue));
    popContext(device);
  }
  return report(context);
}

ExgStatus exgDeviceRead(ExgContext *context, uint64_t *results, int64_t count) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (count < 0 || count > device->code->maxResults) {
    fail(device, "cannot read %" PRId64 " results from a mailbox of %" PRId64,
         count, device->code->maxResults);
    return report(context);
  }

  finishKernels(device, 1 + (size_t)count);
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
    device->queue.numLaunches = 0;
  finishKernels(device, device->code->messages ? 1 : 0);
  ExgStatus deviceStatus = reportKernels(context);
  if (deviceStatus != ExgStatusValid)
    return deviceStatus;
  device->mailboxIsClear = true;
  return status;
}
