/*===- Device.h - The GPU that compiled code runs on --------------*- C -*-===*\
|*                                                                            *|
|* Code compiled for a GPU has the ABI of ABI.h, with an open device in its   *|
|* context and device addresses for all buffers. See docs/guide/gpu.md.       *|
|*                                                                            *|
|* A function that fails returns ExgStatusError and sets `context->failure`.  *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_C_DEVICE_H
#define EXG_C_DEVICE_H

#include "exg-c/ABI.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The kernels of a module, which defines one as `exg_device_code`.
typedef struct ExgDeviceCode ExgDeviceCode;

/// Loads the CUDA driver, and `code` onto the GPU with that ordinal. Call
/// `exgDeviceClose` afterwards even if this fails.
ExgStatus exgDeviceOpen(ExgContext *context, const ExgDeviceCode *code,
                        int32_t ordinal);
/// Free the device's memory first. It also ends the life of `failure`.
void exgDeviceClose(ExgContext *context);

/// Sets `address` to memory that is aligned for any buffer, or to null if
/// `bytes` is zero.
ExgStatus exgDeviceAllocate(ExgContext *context, void **address, int64_t bytes);
/// Waits for the calls of this context first.
ExgStatus exgDeviceFree(ExgContext *context, void *address);

/// These return once the copy is complete. Like a call, they first wait for the
/// default stream, unless the context has been given a stream.
ExgStatus exgDeviceUpload(ExgContext *context, void *device, const void *host,
                          int64_t bytes);
ExgStatus exgDeviceDownload(ExgContext *context, void *host, const void *device,
                            int64_t bytes);

/// Puts later calls and copies on `stream`, a `CUstream` of the GPU's primary
/// context: 0 or 1 is the legacy default stream, and 2 the per-thread one. They
/// still follow the earlier calls of this context, whose stream may be gone.
///
/// A call then waits for its kernels only where the host needs something of
/// them; docs/reference/abi.md lists the cases.
ExgStatus exgDeviceSetStream(ExgContext *context, void *stream);
/// Waits for the calls of this context, and reports an error of their kernels.
ExgStatus exgDeviceSynchronize(ExgContext *context);

#ifdef __cplusplus
}
#endif

#endif // EXG_C_DEVICE_H
