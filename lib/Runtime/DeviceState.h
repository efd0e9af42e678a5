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
  CudaDevice gpu;
  CudaContext primaryContext;
  CudaStream stream;
  CudaModule module;
  /// Indexed by the number of the kernel.
  CudaFunction *functions;

  CudaAddress mailbox;
  /// The copy of the mailbox, in pinned memory.
  uint64_t *hostMailbox;
  /// Whether the first word of the mailbox is known to be zero.
  bool mailboxIsClear;
  /// Since the host last looked at the mailbox.
  int64_t unreadLaunches;

  /// Whether the current call or memory operation has failed, and why.
  bool failed;
  char message[kExgMessageBytes];

  ExgQueue queue;
  ExgBatchCache cache;
} ExgDevice;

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

/// Our stream does not wait for the default one by itself, and a `cudaMemcpy`
/// there may return before its bytes have arrived.
static inline bool awaitDefaultStream(ExgDevice *device) {
  return EXG_CALL(device, cuStreamSynchronize, /*stream=*/NULL);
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
