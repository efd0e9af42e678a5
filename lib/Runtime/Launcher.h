/*===- Launcher.h - What compiled host code asks of a GPU ---------*- C -*-===*\
|*                                                                            *|
|* Launches are queued, and reach the driver in batches. A batch that comes   *|
|* again is replayed as a CUDA graph.                                         *|
|*                                                                            *|
|* Kernels report to the host through the *mailbox*, an array of words in     *|
|* device memory. Its first word is zero, or else one more than the offset in *|
|* `messages` of the first check that failed, or all ones once a loop has     *|
|* been cancelled. The others hold results of kernels.                        *|
|*                                                                            *|
|* A *region* is a branch or a loop that a word of the mailbox controls. The  *|
|* host opens it, queues its body once, and closes it. Regions nest, and none *|
|* is entered or repeated once the first word is not zero. Kernels in a       *|
|* region, and those that read what it wrote, must then do nothing.           *|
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
  /// Unless it is zero, this parameter may say that fewer blocks have work.
  int64_t blocksParameter;
} ExgKernel;

/// With the mailbox, they fill the 4 KiB that a kernel's parameters may take.
enum { kExgMaxKernelArguments = 511 };

/// The most that an outermost region holds. A launch, an open and a close are
/// one entry each. They take one word more than the arguments, two, and one.
enum { kExgMaxRegionEntries = 256, kExgMaxRegionWords = 4096 };

struct ExgDeviceCode {
  /// What the driver loads, as text that ends in a zero.
  const char *image;
  const ExgKernel *kernels;
  /// Strings that each end in a zero. Null if no kernel checks anything.
  const char *messages;
  int64_t numKernels;
  /// The last word of the mailbox that a kernel or a region uses.
  int64_t maxResults;
};

/// Like `exgDeviceOpen`, with the driver that `getProcAddress` leads to.
ExgStatus exgDeviceOpenWith(ExgContext *context, const ExgDeviceCode *code,
                            int32_t ordinal, CudaGetProcAddress getProcAddress);

/// Starts a call. Fails unless the device of `context` was opened for `code`.
ExgStatus exgDeviceBegin(ExgContext *context, const ExgDeviceCode *code);

/// Queues a kernel. It may return an earlier error, failed check or
/// cancellation, and the call must then end. So may the next three.
ExgStatus exgDeviceLaunch(ExgContext *context, int64_t kernel,
                          const uint64_t *arguments);

/// Opens a region that runs if that word of the mailbox is not zero when the
/// device gets there. Only launches and regions may come before its close.
ExgStatus exgDeviceOpenIf(ExgContext *context, int64_t word);
/// Likewise, but the word is tested again after each run of the body.
ExgStatus exgDeviceOpenWhile(ExgContext *context, int64_t word);
ExgStatus exgDeviceCloseRegion(ExgContext *context);

/// Waits for all kernels, and reads `count` results. Returns unpredictable,
/// with the message as the failure, if a check has failed.
ExgStatus exgDeviceRead(ExgContext *context, uint64_t *results, int64_t count);

/// Ends a call that has begun and has come to `status` on the host. Waits for
/// all kernels, unless `exgDeviceSetStream` says otherwise. Returns the status
/// of the call: what the device reports came earlier, so it prevails.
ExgStatus exgDeviceEnd(ExgContext *context, ExgStatus status);

/// Like `exgDeviceUpload`, within the device.
ExgStatus exgDeviceCopy(ExgContext *context, void *to, const void *from,
                        int64_t bytes);

/// Waits for every stream of the GPU's primary context, whoever owns it.
ExgStatus exgDeviceSynchronizeAll(ExgContext *context);

#ifdef __cplusplus
}
#endif

#endif // EXG_RUNTIME_LAUNCHER_H
