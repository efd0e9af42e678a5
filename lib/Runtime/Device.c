//===- Device.c - Opening a GPU, and its memory ---------------------------===//

#include "exg-c/Device.h"
#include "Runtime/Streams.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
  kMinComputeCapabilityMajor = 8,
  /// A kernel must opt in to more.
  kDefaultSharedBytes = 48 * 1024,
};

static bool allocate(ExgDevice *device, CudaAddress *address, size_t bytes) {
  CudaResult result = device->driver.cuMemAlloc(address, bytes);
  if (result == kCudaErrorOutOfMemory)
    return fail(device,
                "out of GPU memory: cannot allocate %zu bytes; free some, or "
                "use a larger GPU",
                bytes);
  return check(device, "cuMemAlloc", result);
}

//===----------------------------------------------------------------------===//
// The driver
//===----------------------------------------------------------------------===//

static bool failOldDriver(ExgDevice *device) {
  return fail(device, "the NVIDIA driver is older than CUDA 12.0; install "
                      "version 525 or later");
}

static bool failStubLibrary(ExgDevice *device) {
  return fail(device,
              "the CUDA driver is the toolkit's stub library; take its "
              "'stubs' folder off LD_LIBRARY_PATH and EXG_CUDA_DRIVER, and "
              "install the NVIDIA driver");
}

static bool failNoGpu(ExgDevice *device) {
  return fail(device, "the CUDA driver finds no GPU; check nvidia-smi and "
                      "CUDA_VISIBLE_DEVICES");
}

static bool loadDriver(ExgDevice *device, CudaGetProcAddress *getProcAddress) {
  const char *path = getenv("EXG_CUDA_DRIVER");
  if (!path || !*path)
    path = "libcuda.so.1";
  // The driver starts threads of its own, so it must never be unmapped.
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library)
    return fail(device,
                "cannot load the CUDA driver (%s); install the NVIDIA driver, "
                "or set EXG_CUDA_DRIVER to the path of libcuda.so.1",
                dlerror());
  void *symbol = dlsym(library, "cuGetProcAddress_v2");
  dlclose(library);
  // ISO C has no cast from an object pointer to a function pointer.
  memcpy((void *)getProcAddress, (void *)&symbol, sizeof symbol);
  return symbol || failOldDriver(device);
}

/// Stores the address of a function in the function pointer at `slot`.
static bool findFunction(ExgDevice *device, CudaGetProcAddress getProcAddress,
                         const char *name, void *slot) {
  void *function = NULL;
  unsigned searchResult;
  CudaResult result = getProcAddress(name, &function, kCudaApiVersion,
                                     /*flags=*/0, &searchResult);
  if (result == kCudaErrorStubLibrary)
    return failStubLibrary(device);
  // That is how a driver refuses a version later than its own.
  if (result == kCudaErrorInvalidValue)
    return failOldDriver(device);
  if (!check(device, "cuGetProcAddress", result))
    return false;
  if (!function)
    return fail(device, "the CUDA driver lacks %s; update the NVIDIA driver",
                name);
  memcpy(slot, (void *)&function, sizeof function);
  return true;
}

/// Like `findFunction`, but the launcher can do without it.
static bool findConditionalFunction(CudaGetProcAddress getProcAddress,
                                    const char *name, void *slot) {
  void *function = NULL;
  unsigned searchResult;
  if (getProcAddress(name, &function, kCudaConditionalApiVersion, /*flags=*/0,
                     &searchResult) != kCudaSuccess)
    return false;
  memcpy(slot, (void *)&function, sizeof function);
  return function;
}

static bool findConditionalNodes(ExgDevice *device,
                                 CudaGetProcAddress getProcAddress) {
  int version = 0;
  if (!EXG_CALL(device, cuDriverGetVersion, &version))
    return false;
  bool found = version >= kCudaConditionalApiVersion;
#define EXG_FIND(name, ...)                                                    \
  found = found && findConditionalFunction(getProcAddress, #name,              \
                                           (void *)&device->driver.name);
  EXG_CUDA_CONDITIONAL_FUNCTIONS(EXG_FIND)
#undef EXG_FIND
  device->hasConditionalNodes = found;
  return true;
}

static bool startDriver(ExgDevice *device, CudaGetProcAddress getProcAddress) {
#define EXG_FIND(name, ...)                                                    \
  if (!findFunction(device, getProcAddress, #name,                             \
                    (void *)&device->driver.name))                             \
    return false;
  EXG_CUDA_FUNCTIONS(EXG_FIND)
#undef EXG_FIND

  CudaResult result = device->driver.cuInit(/*flags=*/0);
  if (result == kCudaErrorStubLibrary)
    return failStubLibrary(device);
  if (result == kCudaErrorNoDevice)
    return failNoGpu(device);
  return check(device, "cuInit", result) &&
         findConditionalNodes(device, getProcAddress);
}

static bool selectGpu(ExgDevice *device, int32_t ordinal) {
  int count = 0;
  if (!EXG_CALL(device, cuDeviceGetCount, &count))
    return false;
  if (count == 0)
    return failNoGpu(device);
  if (ordinal < 0 || ordinal >= count)
    return fail(device,
                "there is no GPU %" PRId32 "; choose an ordinal from 0 to %d",
                ordinal, count - 1);

  int major = 0;
  int minor = 0;
  if (!EXG_CALL(device, cuDeviceGet, &device->gpu, ordinal) ||
      !EXG_CALL(device, cuDeviceGetAttribute, &major,
                kCudaComputeCapabilityMajor, device->gpu) ||
      !EXG_CALL(device, cuDeviceGetAttribute, &minor,
                kCudaComputeCapabilityMinor, device->gpu))
    return false;
  if (major < kMinComputeCapabilityMajor)
    return fail(device,
                "GPU %" PRId32 " has compute capability %d.%d; use one with "
                "%d.0 or later",
                ordinal, major, minor, kMinComputeCapabilityMajor);

  // Other libraries use this context too, so their addresses are valid in it.
  CudaContext primaryContext = NULL;
  if (!EXG_CALL(device, cuDevicePrimaryCtxRetain, &primaryContext, device->gpu))
    return false;
  device->primaryContext = primaryContext;
  return true;
}

//===----------------------------------------------------------------------===//
// The code
//===----------------------------------------------------------------------===//

static bool isWithin(int64_t value, int64_t max) {
  return value >= 0 && value <= max;
}

/// Whether the numbers fit the launcher's arrays and the driver's parameters.
static bool isWellFormed(const ExgDeviceCode *code) {
  if (!code || !isWithin(code->numKernels, INT32_MAX) ||
      !isWithin(code->maxResults, INT32_MAX) ||
      (code->numKernels > 0 && (!code->image || !code->kernels)))
    return false;
  for (int64_t i = 0; i < code->numKernels; ++i) {
    const ExgKernel *kernel = &code->kernels[i];
    if (!isWithin(kernel->blocks, INT32_MAX) ||
        !isWithin(kernel->threads, INT32_MAX) ||
        !isWithin(kernel->sharedBytes, INT32_MAX) ||
        !isWithin(kernel->numArguments, kExgMaxKernelArguments) ||
        !isWithin(kernel->blocksParameter, kernel->numArguments))
      return false;
  }
  return true;
}

bool exgLoadModule(ExgDevice *device, CudaModule *module, const char *image) {
  char log[kExgMessageBytes / 2] = "";
  unsigned options[] = {kCudaJitErrorLogBuffer, kCudaJitErrorLogBufferBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes it that way.
  void *values[] = {log, (void *)(uintptr_t)sizeof log};
  CudaModule loaded = NULL;
  CudaResult result = device->driver.cuModuleLoadDataEx(
      &loaded, image, sizeof options / sizeof *options, options, values);
  if (result != kCudaSuccess)
    return fail(device,
                "cannot load the kernels (cuModuleLoadDataEx failed with error "
                "%u: %s); compile them for this GPU, or update the NVIDIA "
                "driver%s%s",
                result, describe(device, result), *log ? "\n" : "", log);
  *module = loaded;
  return true;
}

static bool loadKernel(ExgDevice *device, int64_t index, int64_t sharedBytes) {
  char name[32];
  snprintf(name, sizeof name, "exg_kernel_%" PRId64, index);
  CudaFunction *function = &device->functions[index];
  if (!EXG_CALL(device, cuModuleGetFunction, function, device->module, name))
    return false;
  if (sharedBytes <= kDefaultSharedBytes)
    return true;
  CudaResult result = device->driver.cuFuncSetAttribute(
      *function, kCudaMaxDynamicSharedBytes, (int)sharedBytes);
  return result == kCudaSuccess ||
         fail(device,
              "cannot give %s its %" PRId64 " bytes of shared memory "
              "(cuFuncSetAttribute failed with error %u: %s); compile it for "
              "this GPU",
              name, sharedBytes, result, describe(device, result));
}

static bool loadKernels(ExgDevice *device, const ExgDeviceCode *code) {
  if (code->numKernels == 0)
    return true;
  size_t bytes = (size_t)code->numKernels * sizeof(CudaFunction);
  device->functions = (CudaFunction *)malloc(bytes);
  if (!device->functions)
    return fail(device, "out of host memory: cannot allocate %zu bytes", bytes);
  if (!exgLoadModule(device, &device->module, code->image))
    return false;
  for (int64_t i = 0; i < code->numKernels; ++i)
    if (!loadKernel(device, i, code->kernels[i].sharedBytes))
      return false;
  return true;
}

static bool createMailbox(ExgDevice *device, const ExgDeviceCode *code) {
  size_t numWords = 1 + (size_t)code->maxResults;
  void *pinned = NULL;
  if (!allocate(device, &device->mailbox, numWords * sizeof(uint64_t)) ||
      !EXG_CALL(device, cuMemAllocHost, &pinned,
                (numWords + 1) * sizeof(uint64_t)))
    return false;
  device->hostMailbox = pinned;
  device->stop = &device->hostMailbox[numWords];
  *device->stop = 0;
  return clearMailbox(device) && synchronize(device);
}

//===----------------------------------------------------------------------===//
// Opening and closing
//===----------------------------------------------------------------------===//

static bool createStream(ExgDevice *device) {
  // A blocking stream would hold up all who use the default one.
  if (!EXG_CALL(device, cuStreamCreate, &device->ownStream,
                kCudaStreamNonBlocking))
    return false;
  device->stream = device->ownStream;
  return EXG_CALL(device, cuEventCreate, &device->pendingCallsEnd,
                  kCudaEventDisableTiming);
}

/// Opens the GPU, with the system's driver if `getProcAddress` is null.
static void openDevice(ExgDevice *device, const ExgDeviceCode *code,
                       int32_t ordinal, CudaGetProcAddress getProcAddress) {
  if (!getProcAddress && !loadDriver(device, &getProcAddress))
    return;
  if (!startDriver(device, getProcAddress) || !selectGpu(device, ordinal) ||
      !pushContext(device))
    return;
  if (createStream(device) && loadKernels(device, code))
    createMailbox(device, code);
  popContext(device);
  if (!device->failed)
    device->code = code;
}

ExgStatus exgDeviceOpenWith(ExgContext *context, const ExgDeviceCode *code,
                            int32_t ordinal,
                            CudaGetProcAddress getProcAddress) {
  if (!context)
    return ExgStatusError;
  context->failure = NULL;
  context->device = NULL;
  if (!isWellFormed(code))
    return refuse(context, "the device code is null or malformed; pass the "
                           "address of the module's exg_device_code");
  context->device = calloc(1, sizeof(ExgDevice));
  if (!context->device)
    return refuse(context, "out of host memory while opening the GPU");
  openDevice(context->device, code, ordinal, getProcAddress);
  return report(context);
}

ExgStatus exgDeviceOpen(ExgContext *context, const ExgDeviceCode *code,
                        int32_t ordinal) {
  return exgDeviceOpenWith(context, code, ordinal, /*getProcAddress=*/NULL);
}

/// Nobody hears of an error here, so it goes on to release what it can.
static void releaseResources(ExgDevice *device) {
  bool pushed = pushContext(device);
  exgStopAbandonedLoops(device);
  exgAwaitPendingCalls(device);
  if (device->ownStream)
    EXG_CALL(device, cuStreamSynchronize, device->ownStream);
  exgForgetBatches(device);
  if (device->hostMailbox)
    EXG_CALL(device, cuMemFreeHost, device->hostMailbox);
  if (device->mailbox)
    EXG_CALL(device, cuMemFree, device->mailbox);
  if (device->module)
    EXG_CALL(device, cuModuleUnload, device->module);
  if (device->conditionModule)
    EXG_CALL(device, cuModuleUnload, device->conditionModule);
  if (device->pendingCallsEnd)
    EXG_CALL(device, cuEventDestroy, device->pendingCallsEnd);
  if (device->ownStream)
    EXG_CALL(device, cuStreamDestroy, device->ownStream);
  if (pushed)
    popContext(device);
  EXG_CALL(device, cuDevicePrimaryCtxRelease, device->gpu);
}

void exgDeviceClose(ExgContext *context) {
  if (!context || !context->device)
    return;
  ExgDevice *device = context->device;
  if (device->primaryContext)
    releaseResources(device);
  free((void *)device->functions);
  free(device);
  context->device = NULL;
  context->failure = NULL;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

ExgStatus exgDeviceAllocate(ExgContext *context, void **address,
                            int64_t bytes) {
  if (!address)
    return refuse(context, "cannot store an address through a null pointer");
  *address = NULL;
  if (!isOpen(context))
    return refuseUnopened(context);
  if (bytes < 0)
    return refuse(context, "cannot allocate a negative number of bytes");
  if (bytes == 0)
    return ExgStatusValid;

  ExgDevice *device = context->device;
  if (!beginOperation(device) || !pushContext(device))
    return report(context);
  CudaAddress memory = 0;
  bool allocated = allocate(device, &memory, (size_t)bytes);
  popContext(device);
  if (!device->failed)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never reads there.
    *address = (void *)(uintptr_t)memory;
  else if (allocated)
    EXG_CALL(device, cuMemFree, memory);
  return report(context);
}

ExgStatus exgDeviceFree(ExgContext *context, void *address) {
  if (!isOpen(context))
    return refuseUnopened(context);
  if (!address)
    return ExgStatusValid;
  ExgDevice *device = context->device;
  if (beginOperation(device) && pushContext(device)) {
    // The driver does not promise to wait for kernels that use the memory.
    exgAwaitPendingCalls(device);
    EXG_CALL(device, cuMemFree, (uintptr_t)address);
    popContext(device);
  }
  return report(context);
}

typedef enum Direction { kToDevice, kToHost, kWithinDevice } Direction;

static bool startCopy(ExgDevice *device, Direction direction, void *to,
                      const void *from, size_t bytes) {
  if (direction == kToDevice)
    return EXG_CALL(device, cuMemcpyHtoDAsync, (uintptr_t)to, from, bytes,
                    device->stream);
  if (direction == kToHost)
    return EXG_CALL(device, cuMemcpyDtoHAsync, to, (uintptr_t)from, bytes,
                    device->stream);
  return EXG_CALL(device, cuMemcpyDtoDAsync, (uintptr_t)to, (uintptr_t)from,
                  bytes, device->stream);
}

static ExgStatus copy(ExgContext *context, Direction direction, void *to,
                      const void *from, int64_t bytes) {
  if (!isOpen(context))
    return refuseUnopened(context);
  if (bytes < 0)
    return refuse(context, "cannot copy a negative number of bytes");
  if (bytes == 0)
    return ExgStatusValid;
  if (!to || !from)
    return refuse(context, "cannot copy to or from a null address");
  ExgDevice *device = context->device;
  if (beginOperation(device) && pushContext(device)) {
    if (exgJoinEarlierWork(device) &&
        startCopy(device, direction, to, from, (size_t)bytes))
      synchronize(device);
    popContext(device);
  }
  return report(context);
}

ExgStatus exgDeviceUpload(ExgContext *context, void *device, const void *host,
                          int64_t bytes) {
  return copy(context, kToDevice, device, host, bytes);
}

ExgStatus exgDeviceDownload(ExgContext *context, void *host, const void *device,
                            int64_t bytes) {
  return copy(context, kToHost, host, device, bytes);
}

ExgStatus exgDeviceCopy(ExgContext *context, void *to, const void *from,
                        int64_t bytes) {
  return copy(context, kWithinDevice, to, from, bytes);
}
