/*===- DeviceState.h - What the runtime keeps for a GPU -----------*- C -*-===*\
|*                                                                            *|
|* Internal functions that can fail return whether they succeeded, and leave  *|
|* the cause in the device. Only the first cause of an operation is kept.     *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_DEVICESTATE_H
#define EXG_RUNTIME_DEVICESTATE_H

#include "Runtime/Batches.h"

#include <stdarg.h>
#include <stdio.h>

enum { kExgMessageBytes = 4096 };

/// Each resource is null until acquired, so closing works at any stage.
typedef struct ExgDevice {
  /// Null unless the device was opened successfully.
  const ExgDeviceCode *code;

  CudaDriver driver;
  bool hasConditionalNodes;
  CudaDevice gpu;
  CudaContext primaryContext;
  CudaModule module;
  /// Indexed by the number of the kernel.
  CudaFunction *functions;
  /// Loaded for the first graph that has a region.
  CudaModule conditionModule;
  CudaFunction conditionKernel;

  CudaStream ownStream;
  /// That one, or the caller's.
  CudaStream stream;
  /// Whether calls have returned without waiting, and may not have finished.
  bool hasPendingCalls;
  CudaEvent pendingCallsEnd;

  CudaAddress mailbox;
  /// The copy of the mailbox, in pinned memory.
  uint64_t *hostMailbox;
  /// The word after that copy. Cancellable loops end once it is not zero.
  volatile uint64_t *stop;
  /// Whether the first word of the mailbox is zero for the next call.
  bool mailboxIsClear;
  /// Queued since the host last looked at the mailbox.
  size_t unreadEntries;
  /// Submitted in this call since the host last waited.
  size_t unawaitedEntries;
  /// Whether those include a cancellable loop.
  bool mayBeLooping;

  /// Whether the current call has been cancelled.
  bool cancelled;
  /// Whether the current call or other operation has failed, and why.
  bool failed;
  char message[kExgMessageBytes];
  /// The driver's error, if that is why.
  CudaResult cause;

  /// While there are any, the queue holds just the outermost one.
  size_t numOpenRegions;
  ExgQueue queue;
  ExgBatchCache cache;
  /// Room for those of one launch.
  void *parameters[kExgMaxLaunchWords];
} ExgDevice;

/// Loads an image. It leaves `module` alone if that fails.
__attribute__((visibility("hidden"))) bool
exgLoadModule(ExgDevice *device, CudaModule *module, const char *image);

static inline void clearError(ExgDevice *device) {
  device->failed = false;
  device->cause = kCudaSuccess;
}

/// Records an error unless there is one already. Returns false.
__attribute__((format(printf, 2, 3))) static inline bool
fail(ExgDevice *device, const char *format, ...) {
  if (device->failed)
    return false;
  device->failed = true;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(device->message, sizeof device->message, format, arguments);
  va_end(arguments);
  return false;
}

/// Returns the driver's text, which may last only until its next call.
static inline const char *describe(const ExgDevice *device, CudaResult result) {
  const char *text = NULL;
  if (!device->driver.cuGetErrorString ||
      device->driver.cuGetErrorString(result, &text) != kCudaSuccess || !text)
    return "unknown error";
  return text;
}

static inline bool check(ExgDevice *device, const char *function,
                         CudaResult result) {
  if (!device->failed)
    device->cause = result;
  return result == kCudaSuccess ||
         fail(device, "%s failed with error %u: %s", function, result,
              describe(device, result));
}

/// Calls a function of the driver, and checks its result.
#define EXG_CALL(device, function, ...)                                        \
  check(device, #function, (device)->driver.function(__VA_ARGS__))

/// Makes the device's context current. If that works, `popContext` must follow.
static inline bool pushContext(ExgDevice *device) {
  return EXG_CALL(device, cuCtxPushCurrent, device->primaryContext);
}

static inline void popContext(ExgDevice *device) {
  CudaContext popped;
  EXG_CALL(device, cuCtxPopCurrent, &popped);
}

static inline bool synchronize(ExgDevice *device) {
  return EXG_CALL(device, cuStreamSynchronize, device->stream);
}

static inline bool hasCallersStream(const ExgDevice *device) {
  return device->stream != device->ownStream;
}

/// Whether the current call is to submit nothing more.
static inline bool isStopped(const ExgDevice *device) {
  return device->failed || device->cancelled;
}

static inline void pollCancellation(ExgContext *context) {
  if (!isStopped(context->device) && context->isCancelled &&
      context->isCancelled(context->cancelData))
    context->device->cancelled = true;
}

static inline bool checkOutsideRegions(ExgDevice *device) {
  return device->numOpenRegions == 0 ||
         fail(device, "a region may hold only launches and regions; call "
                      "exgDeviceCloseRegion first");
}

/// Starts an operation, which an earlier error does not affect.
static inline bool beginOperation(ExgDevice *device) {
  if (!checkOutsideRegions(device))
    return false;
  clearError(device);
  return true;
}

/// Copies the start of the mailbox to the host, once the stream gets there.
static inline bool fetchMailbox(ExgDevice *device, size_t numWords) {
  return EXG_CALL(device, cuMemcpyDtoHAsync, device->hostMailbox,
                  device->mailbox, numWords * sizeof(uint64_t), device->stream);
}

/// Zeroes the first word of the mailbox, ahead of later work on the stream.
static inline bool clearMailbox(ExgDevice *device) {
  static const uint64_t zero = 0;
  device->mailboxIsClear = EXG_CALL(device, cuMemcpyHtoDAsync, device->mailbox,
                                    &zero, sizeof zero, device->stream);
  return device->mailboxIsClear;
}

/// Fails with a message that needs no device to hold it.
static inline ExgStatus refuse(ExgContext *context, const char *message) {
  if (context)
    context->failure = message;
  return ExgStatusError;
}

/// Returns the status of the current operation, and publishes its error.
static inline ExgStatus report(ExgContext *context) {
  const ExgDevice *device = context->device;
  return device->failed ? refuse(context, device->message) : ExgStatusValid;
}

static inline bool isOpen(const ExgContext *context) {
  return context && context->device && context->device->code;
}

static inline ExgStatus refuseUnopened(ExgContext *context) {
  return refuse(context, "the context has no open GPU; call exgDeviceOpen "
                         "and check its status");
}

#endif // EXG_RUNTIME_DEVICESTATE_H
