//===- Streams.c - The order of work, and waiting for it ------------------===//

#include "Runtime/Streams.h"

bool exgJoinEarlierWork(ExgDevice *device) {
  // Our stream does not wait for the default one by itself, and a `cudaMemcpy`
  // there may return before its bytes have arrived.
  if (!hasCallersStream(device))
    return EXG_CALL(device, cuStreamSynchronize, /*stream=*/NULL);
  return !device->hasPendingCalls ||
         EXG_CALL(device, cuStreamWaitEvent, device->stream,
                  device->pendingCallsEnd, /*flags=*/0);
}

bool exgLeavePending(ExgDevice *device) {
  if (!EXG_CALL(device, cuEventRecord, device->pendingCallsEnd, device->stream))
    return false;
  device->hasPendingCalls = true;
  return true;
}

bool exgAwaitPendingCalls(ExgDevice *device) {
  if (device->hasPendingCalls &&
      !EXG_CALL(device, cuEventSynchronize, device->pendingCallsEnd))
    return false;
  device->hasPendingCalls = false;
  return true;
}

static bool isBusy(ExgDevice *device) {
  CudaResult result = device->driver.cuStreamQuery(device->stream);
  if (result == kCudaErrorNotReady)
    return true;
  check(device, "cuStreamQuery", result);
  return false;
}

static bool synchronizeAll(ExgDevice *device) {
  return check(device, "cuCtxSynchronize", device->driver.cuCtxSynchronize());
}

static void requestStop(ExgDevice *device) {
  *device->stop = 1;
  device->mailboxIsClear = false;
}

static void noteLoopsEnded(ExgDevice *device) {
  *device->stop = 0;
  device->mayBeLooping = false;
}

bool exgAwaitKernels(ExgContext *context) {
  ExgDevice *device = context->device;
  if (device->mayBeLooping) {
    while (!isStopped(device) && isBusy(device))
      pollCancellation(context);
    if (isStopped(device))
      requestStop(device);
  }
  device->unawaitedEntries = 0;
  if (!synchronize(device))
    return false;
  noteLoopsEnded(device);
  return true;
}

bool exgStopAbandonedLoops(ExgDevice *device) {
  if (!device->mayBeLooping)
    return true;
  requestStop(device);
  // No event follows them, and their stream may be gone.
  if (!synchronizeAll(device))
    return false;
  noteLoopsEnded(device);
  return true;
}

ExgStatus exgDeviceSetStream(ExgContext *context, void *stream) {
  if (!isOpen(context))
    return refuseUnopened(context);
  if (beginOperation(context->device))
    context->device->stream = stream;
  return report(context);
}

ExgStatus exgDeviceSynchronize(ExgContext *context) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (beginOperation(device) && pushContext(device)) {
    exgAwaitPendingCalls(device);
    popContext(device);
  }
  return report(context);
}

ExgStatus exgDeviceSynchronizeAll(ExgContext *context) {
  if (!isOpen(context))
    return refuseUnopened(context);
  ExgDevice *device = context->device;
  if (beginOperation(device) && pushContext(device)) {
    if (synchronizeAll(device))
      device->hasPendingCalls = false;
    popContext(device);
  }
  return report(context);
}
