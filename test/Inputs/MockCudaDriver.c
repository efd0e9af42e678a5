/*===- MockCudaDriver.c - A CUDA driver that keeps records ----------------===*\
|*                                                                            *|
|* For test_launcher.py. It logs calls and kernels, counts resources, notes   *|
|* misuse, and fails on request. Kernel 0 stores its second argument in the   *|
|* word of the mailbox that its first one names.                              *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include "Runtime/Launcher.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMaxKernels = 16, kMaxCalls = 1 << 18, kMaxWords = 1 << 20 };

/// The test reads and writes this, and `Mock` there repeats the layout.
struct {
  const ExgDeviceCode *code;
  /// The first call that is named `failName`, or has the index `failAt`,
  /// returns `failWith`.
  const char *failName;
  int64_t failAt;
  int64_t failWith;
  int64_t failMalloc;
  int64_t numGpus;
  int64_t major;
  /// A function that `cuGetProcAddress` does not find.
  const char *missing;

  const char *failed;
  const char *misuse;
  int64_t resources;
  int64_t mallocs;
  int64_t contextDepth;
  int64_t capturing;
  /// Whether there is work that nobody has waited for.
  int64_t busy;
  int64_t downloadedBytes;
  int64_t numCalls;
  int64_t numWords;
} mock;
const char *mockCalls[kMaxCalls];
/// Each kernel that has run: its number, then its arguments.
uint64_t mockWords[kMaxWords];

typedef struct Function {
  int64_t index;
  int64_t maxSharedBytes;
} Function;

/// Launches, each as the mailbox, the kernel and the arguments.
typedef struct Graph {
  size_t numWords;
  uint64_t words[1 << 14];
} Graph;

static Function functions[kMaxKernels];
static Graph capture;
/// A download arrives only once the stream is synchronized.
static struct {
  void *to;
  size_t bytes;
  char data[256];
} download;

static void require(bool condition, const char *rule) {
  if (!condition && !mock.misuse)
    mock.misuse = rule;
}

static CudaResult record(const char *name) {
  int64_t index = mock.numCalls++;
  mockCalls[index] = name;
  bool isNamed = mock.failName && strcmp(name, mock.failName) == 0;
  if (mock.failed || (index != mock.failAt && !isNamed))
    return kCudaSuccess;
  mock.failed = name;
  return (CudaResult)mock.failWith;
}

static CudaResult recordInContext(const char *name) {
  require(mock.contextDepth > 0, "no context is current");
  require(!mock.capturing, "only launches may be captured");
  return record(name);
}

static void *acquire(size_t bytes) {
  ++mock.resources;
  return memset(malloc(bytes), 0xA5, bytes);
}

/// Releases even if the call fails, since the caller could do no more.
static CudaResult release(const char *name, void *resource) {
  require(resource, "released a null handle");
  require(mock.contextDepth > 0 || mock.failed, "no context is current");
  --mock.resources;
  free(resource);
  return record(name);
}

static void *toPointer(CudaAddress address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static void run(const Graph *graph) {
  mock.busy = true;
  for (size_t i = 0; i < graph->numWords;) {
    uint64_t *mailbox = toPointer(graph->words[i++]);
    const uint64_t *launch = &graph->words[i];
    if (launch[0] == 0)
      mailbox[launch[1]] = launch[2];
    for (int64_t j = 0; j <= mock.code->kernels[launch[0]].numArguments; ++j)
      mockWords[mock.numWords++] = graph->words[i++];
  }
}

/// Returns from a function whose call is to fail.
#define TRY(call)                                                              \
  do {                                                                         \
    CudaResult result = (call);                                                \
    if (result != kCudaSuccess)                                                \
      return result;                                                           \
  } while (false)

static CudaResult cuGetErrorString(CudaResult result, const char **text) {
  static char buffer[512];
  snprintf(buffer, sizeof buffer, "<%0400u>", result);
  *text = buffer;
  return kCudaSuccess;
}

static CudaResult cuInit(unsigned flags) {
  require(flags == 0, "cuInit takes no flags");
  return record(__func__);
}

static CudaResult cuDeviceGetCount(int *count) {
  *count = (int)mock.numGpus;
  return record(__func__);
}

static CudaResult cuDeviceGet(CudaDevice *device, int ordinal) {
  *device = ordinal;
  return record(__func__);
}

static CudaResult cuDeviceGetAttribute(int *value, unsigned attribute,
                                       CudaDevice device) {
  *value = attribute == kCudaComputeCapabilityMajor ? (int)mock.major : 5;
  return record(__func__);
}

static CudaResult cuDevicePrimaryCtxRetain(CudaContext *context,
                                           CudaDevice device) {
  TRY(record(__func__));
  ++mock.resources;
  *context = (CudaContext)&mock;
  return kCudaSuccess;
}

static CudaResult cuDevicePrimaryCtxRelease(CudaDevice device) {
  --mock.resources;
  return record(__func__);
}

static CudaResult cuCtxPushCurrent(CudaContext context) {
  require(context == (CudaContext)&mock, "pushed a foreign context");
  TRY(record(__func__));
  ++mock.contextDepth;
  return kCudaSuccess;
}

static CudaResult cuCtxPopCurrent(CudaContext *context) {
  require(mock.contextDepth-- > 0, "popped the caller's context");
  *context = (CudaContext)&mock;
  return record(__func__);
}

static CudaResult cuModuleLoadDataEx(CudaModule *module, const void *image,
                                     unsigned numOptions, unsigned *options,
                                     void **values) {
  require(image == mock.code->image, "loaded a foreign image");
  require(numOptions == 2 && options[0] == kCudaJitErrorLogBuffer &&
              options[1] == kCudaJitErrorLogBufferBytes,
          "asked for no log");
  CudaResult result = recordInContext(__func__);
  if (result == kCudaSuccess)
    *module = acquire(1);
  else
    snprintf(values[0], (uintptr_t)values[1], "line 7: unknown instruction");
  return result;
}

static CudaResult cuModuleUnload(CudaModule module) {
  return release(__func__, module);
}

static CudaResult cuModuleGetFunction(CudaFunction *function, CudaModule module,
                                      const char *name) {
  TRY(recordInContext(__func__));
  static const char prefix[] = "exg_kernel_";
  if (strncmp(name, prefix, strlen(prefix)) != 0)
    return kCudaErrorNotFound;
  long index = strtol(name + strlen(prefix), NULL, 10);
  functions[index] = (Function){index, 48L * 1024};
  *function = (CudaFunction)&functions[index];
  return kCudaSuccess;
}

static CudaResult cuFuncSetAttribute(CudaFunction function, unsigned attribute,
                                     int value) {
  require(attribute == kCudaMaxDynamicSharedBytes, "set another attribute");
  ((Function *)function)->maxSharedBytes = value;
  return recordInContext(__func__);
}

static CudaResult cuMemAlloc(CudaAddress *address, size_t bytes) {
  require(bytes > 0, "allocated nothing");
  TRY(recordInContext(__func__));
  *address = (uintptr_t)acquire(bytes);
  return kCudaSuccess;
}

static CudaResult cuMemFree(CudaAddress address) {
  return release(__func__, toPointer(address));
}

static CudaResult cuMemAllocHost(void **pointer, size_t bytes) {
  TRY(recordInContext(__func__));
  *pointer = acquire(bytes);
  return kCudaSuccess;
}

static CudaResult cuMemFreeHost(void *pointer) {
  return release(__func__, pointer);
}

static CudaResult cuMemcpyHtoDAsync(CudaAddress to, const void *from,
                                    size_t bytes, CudaStream stream) {
  TRY(recordInContext(__func__));
  mock.busy = true;
  memcpy(toPointer(to), from, bytes);
  return kCudaSuccess;
}

static CudaResult cuMemcpyDtoHAsync(void *to, CudaAddress from, size_t bytes,
                                    CudaStream stream) {
  TRY(recordInContext(__func__));
  mock.busy = true;
  mock.downloadedBytes += (int64_t)bytes;
  download.to = to;
  download.bytes = bytes;
  memcpy(download.data, toPointer(from), bytes);
  return kCudaSuccess;
}

static CudaResult cuStreamCreate(CudaStream *stream, unsigned flags) {
  require(flags == kCudaStreamNonBlocking, "the stream is blocking");
  TRY(recordInContext(__func__));
  *stream = acquire(1);
  return kCudaSuccess;
}

static CudaResult cuStreamDestroy(CudaStream stream) {
  return release(__func__, stream);
}

static CudaResult cuStreamSynchronize(CudaStream stream) {
  require(!mock.capturing, "only launches may be captured");
  require(mock.contextDepth > 0 || mock.failed, "no context is current");
  if (!stream)
    return record("cuStreamSynchronize(default)");
  if (download.to)
    memcpy(download.to, download.data, download.bytes);
  download.to = NULL;
  mock.busy = false;
  return record(__func__);
}

static CudaResult cuLaunchKernel(CudaFunction handle, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 CudaStream stream, void **parameters,
                                 void **extra) {
  const Function *function = (Function *)handle;
  const ExgKernel *kernel = &mock.code->kernels[function->index];
  require(mock.contextDepth > 0, "no context is current");
  require(gridX == kernel->blocks && gridY == 1 && gridZ == 1 &&
              blockX == kernel->threads && blockY == 1 && blockZ == 1 &&
              sharedBytes == kernel->sharedBytes && stream && !extra,
          "launched with the wrong configuration");
  require(sharedBytes <= function->maxSharedBytes, "too much shared memory");
  TRY(record(__func__));

  if (!mock.capturing)
    capture.numWords = 0;
  capture.words[capture.numWords++] = *(CudaAddress *)parameters[0];
  capture.words[capture.numWords++] = (uint64_t)function->index;
  for (int64_t i = 1; i <= kernel->numArguments; ++i)
    capture.words[capture.numWords++] = *(uint64_t *)parameters[i];
  if (!mock.capturing)
    run(&capture);
  return kCudaSuccess;
}

static CudaResult cuStreamBeginCapture(CudaStream stream, unsigned mode) {
  require(mode == kCudaCaptureThreadLocal, "captured in another mode");
  TRY(recordInContext(__func__));
  mock.capturing = true;
  capture.numWords = 0;
  return kCudaSuccess;
}

static CudaResult cuStreamEndCapture(CudaStream stream, CudaGraph *graph) {
  require(mock.capturing, "ended a capture that had not begun");
  mock.capturing = false;
  *graph = NULL;
  TRY(recordInContext(__func__));
  *graph = memcpy(acquire(sizeof(Graph)), &capture, sizeof(Graph));
  return kCudaSuccess;
}

static CudaResult cuGraphInstantiateWithFlags(CudaGraphExec *executable,
                                              CudaGraph graph,
                                              unsigned long long flags) {
  TRY(recordInContext(__func__));
  *executable = memcpy(acquire(sizeof(Graph)), graph, sizeof(Graph));
  return kCudaSuccess;
}

static CudaResult cuGraphLaunch(CudaGraphExec executable, CudaStream stream) {
  TRY(recordInContext(__func__));
  run((Graph *)executable);
  return kCudaSuccess;
}

static CudaResult cuGraphExecDestroy(CudaGraphExec executable) {
  return release(__func__, executable);
}

static CudaResult cuGraphDestroy(CudaGraph graph) {
  return release(__func__, graph);
}

// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name.
CudaResult cuGetProcAddress_v2(const char *name, void **function,
                               int apiVersion, unsigned long flags,
                               unsigned *searchResult) {
  static const CudaDriver driver = {
#define EXG_DEFINE(name, ...) name,
      EXG_CUDA_FUNCTIONS(EXG_DEFINE)
#undef EXG_DEFINE
  };
  require(apiVersion == kCudaApiVersion, "asked for another version");
  TRY(record("cuGetProcAddress"));
  *function = NULL;
  if (mock.missing && strcmp(name, mock.missing) == 0)
    return kCudaSuccess;
#define EXG_FIND(candidate, ...)                                               \
  if (strcmp(name, #candidate) == 0)                                           \
    *function = (void *)driver.candidate;
  EXG_CUDA_FUNCTIONS(EXG_FIND)
#undef EXG_FIND
  return kCudaSuccess;
}

// The launcher is compiled to call these in place of the C library's.

void *mockMalloc(size_t bytes) {
  ++mock.mallocs;
  return mock.failMalloc ? NULL : acquire(bytes);
}

void *mockCalloc(size_t count, size_t size) {
  void *memory = mockMalloc(count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

void mockFree(void *memory) {
  mock.resources -= memory != NULL;
  free(memory);
}
