/*===- Launcher.h - What compiled host code asks of a GPU ---------*- C -*-===*\
|*                                                                            *|
|* Launches are queued, and reach the driver in batches. A batch that comes   *|
|* again is replayed as a CUDA graph.                                         *|
|*                                                                            *|
|* Kernels report to the host through the *mailbox*, an array of words in     *|
|* device memory. Its first word is zero, or else one more than the offset in *|
|* `messages` of the first check that failed. The others hold the results of  *|
|* the last kernel that has any.                                              *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_LAUNCHER_H
#define EXG_RUNTIME_LAUNCHER_H

#include "Runtime/CudaDriver.h"
#include "exg-c/Device.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Kernel N is named `exg_kernel_N`. Its grid and blocks have one dimension.
/// Its parameters are words of eight bytes: the mailbox, then the arguments.
typedef struct ExgKernel { // NOLINT(modernize-use-using): this is C.
  int64_t blocks;
  int64_t threads;
  /// All shared memory is dynamic.
  int64_t sharedBytes;
  int64_t numArguments;
} ExgKernel;

/// With the mailbox, they fill the 4 KiB that a kernel's parameters may take.
enum { kExgMaxKernelArguments = 511 };

struct ExgDeviceCode {
  /// What the driver loads, as text that ends in a zero.
  const char *image;
  const ExgKernel *kernels;
  /// Strings that each end in a zero. Null if no kernel checks anything.
  const char *messages;
  int64_t numKernels;
  /// The most results that one kernel has.
  int64_t maxResults;
};

/// Like `exgDeviceOpen`, with the driver that `getProcAddress` leads to.
ExgStatus exgDeviceOpenWith(ExgContext *context, const ExgDeviceCode *code,
                            int32_t ordinal, CudaGetProcAddress getProcAddress);

/// Starts a call, once the default stream is done. Fails unless the device of
/// `context` was opened for `code`.
ExgStatus exgDeviceBegin(ExgContext *context, const ExgDeviceCode *code);

/// Queues a kernel. It may return an earlier error or failed check, and the
/// call must then end.
ExgStatus exgDeviceLaunch(ExgContext *context, int64_t kernel,
                          const uint64_t *arguments);

/// Waits for all kernels, and reads `count` results. Returns unpredictable,
/// with the message as the failure, if a check has failed.
ExgStatus exgDeviceRead(ExgContext *context, uint64_t *results, int64_t count);

/// Ends a call that has begun and has come to `status` on the host. Waits for
/// all kernels, and returns the status of the call: the device's errors and
/// failed checks came earlier, so they prevail.
ExgStatus exgDeviceEnd(ExgContext *context, ExgStatus status);

#ifdef __cplusplus
}
#endif

#endif // EXG_RUNTIME_LAUNCHER_H
