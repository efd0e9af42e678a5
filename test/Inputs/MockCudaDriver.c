/*===- MockCudaDriver.c - A CUDA driver that keeps records ----------------===*\
|*                                                                            *|
|* For the tests of the launcher. It logs calls and kernels, counts           *|
|* resources, notes misuse, and fails on request.                             *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#include "MockGpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { kMaxCalls = 1 << 18 };

Mock mock;
const char *mockCalls[kMaxCalls];
uint64_t mockWords[kMaxWords];

typedef struct Function {
  int64_t index;
  int64_t maxSharedBytes;
} Function;

typedef struct Graph {
  struct Node *first, *last;
  uint64_t numConditions;
  struct Graph *root;
} Graph;

typedef struct Node {
  struct Node *next;
  /// These are for a conditional node.
  Graph body;
  CudaGraph bodyHandle;
  bool isLoop;
  /// Where the step lies in the instance of the graph.
  size_t position;
  uint64_t step[2 + kExgMaxKernelArguments];
} Node;

static Function functions[kSetCondition + 1];
/// A download arrives only once the stream is synchronized.
static struct {
  void *to;
  const void *from;
  size_t bytes;
} download;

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

static CudaResult cuDriverGetVersion(int *version) {
  *version = (int)mock.driverVersion;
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

static CudaResult cuCtxSynchronize(void) {
  require(mock.contextDepth > 0 || mock.failed, "no context is current");
  finishWork();
  return record(__func__);
}

static CudaResult cuModuleLoadDataEx(CudaModule *module, const void *image,
                                     unsigned numOptions, unsigned *options,
                                     void **values) {
  require(image == mock.code->image ||
              (strcmp(image, kExgConditionImage) == 0 &&
               mock.driverVersion >= kCudaConditionalApiVersion),
          "loaded a foreign image");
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
  long index = kSetCondition;
  if (strncmp(name, prefix, strlen(prefix)) == 0)
    index = strtol(name + strlen(prefix), NULL, 10);
  else if (strcmp(name, kExgConditionKernelName) != 0)
    return kCudaErrorNotFound;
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

static CudaResult cuMemcpyDtoDAsync(CudaAddress to, CudaAddress from,
                                    size_t bytes, CudaStream stream) {
  TRY(recordInContext(__func__));
  mock.busy = true;
  memcpy(toPointer(to), toPointer(from), bytes);
  return kCudaSuccess;
}

static CudaResult cuMemcpyDtoHAsync(void *to, CudaAddress from, size_t bytes,
                                    CudaStream stream) {
  TRY(recordInContext(__func__));
  mock.busy = true;
  mock.downloadedBytes += (int64_t)bytes;
  download.to = to;
  download.bytes = bytes;
  download.from = toPointer(from);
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
  require(mock.contextDepth > 0 || mock.failed, "no context is current");
  if (!stream)
    return record("cuStreamSynchronize(default)");
  finishWork();
  if (download.to)
    memcpy(download.to, download.from, download.bytes);
  download.to = NULL;
  return record(__func__);
}

static CudaResult cuStreamQuery(CudaStream stream) {
  TRY(recordInContext(__func__));
  return makeProgress() ? kCudaSuccess : kCudaErrorNotReady;
}

static CudaResult cuStreamWaitEvent(CudaStream stream, CudaEvent event,
                                    unsigned flags) {
  return recordInContext(__func__);
}

static CudaResult cuEventCreate(CudaEvent *event, unsigned flags) {
  require(flags == kCudaEventDisableTiming, "the event is timed");
  TRY(recordInContext(__func__));
  *event = acquire(1);
  return kCudaSuccess;
}

static CudaResult cuEventDestroy(CudaEvent event) {
  return release(__func__, event);
}

static CudaResult cuEventRecord(CudaEvent event, CudaStream stream) {
  return recordInContext(__func__);
}

static CudaResult cuEventSynchronize(CudaEvent event) {
  require(mock.contextDepth > 0 || mock.failed, "no context is current");
  finishWork();
  return record(__func__);
}

static void encodeLaunch(uint64_t *step, const CudaKernelParams *params) {
  static const ExgKernel oneThread = {.blocks = 1, .threads = 1};
  const Function *function = (Function *)params->function;
  const ExgKernel *kernel = function->index == kSetCondition
                                ? &oneThread
                                : &mock.code->kernels[function->index];
  require(params->grid[0] == kernel->blocks && params->grid[1] == 1 &&
              params->grid[2] == 1 && params->block[0] == kernel->threads &&
              params->block[1] == 1 && params->block[2] == 1 &&
              params->sharedBytes == kernel->sharedBytes && !params->extra,
          "launched with the wrong configuration");
  require(params->sharedBytes <= function->maxSharedBytes,
          "too much shared memory");
  step[0] = (uint64_t)function->index;
  for (size_t i = 1; i < countStepWords(step[0]); ++i)
    step[i] = *(uint64_t *)params->parameters[i - 1];
}

static CudaResult cuLaunchKernel(CudaFunction function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 CudaStream stream, void **parameters,
                                 void **extra) {
  require(stream, "launched on the default stream");
  TRY(recordInContext(__func__));
  Node node;
  encodeLaunch(node.step, &(CudaKernelParams){.function = function,
                                              .grid = {gridX, gridY, gridZ},
                                              .block = {blockX, blockY, blockZ},
                                              .sharedBytes = sharedBytes,
                                              .parameters = parameters,
                                              .extra = extra});
  submit(node.step, countStepWords(node.step[0]));
  return kCudaSuccess;
}

static CudaResult cuGraphCreate(CudaGraph *handle, unsigned flags) {
  TRY(recordInContext(__func__));
  Graph *graph = acquire(sizeof(Graph));
  *graph = (Graph){.root = graph};
  *handle = (CudaGraph)graph;
  return kCudaSuccess;
}

static Node *addNode(CudaGraphNode *handle, Graph *graph,
                     const CudaGraphNode *dependencies, size_t count) {
  require(graph->last ? count == 1 && (Node *)*dependencies == graph->last
                      : count == 0,
          "the nodes are not a chain");
  Node *node = calloc(1, sizeof(Node));
  *(graph->last ? &graph->last->next : &graph->first) = node;
  graph->last = node;
  *handle = (CudaGraphNode)node;
  return node;
}

static CudaResult cuGraphAddKernelNode(CudaGraphNode *handle, CudaGraph graph,
                                       const CudaGraphNode *dependencies,
                                       size_t count,
                                       const CudaKernelParams *params) {
  TRY(recordInContext(__func__));
  encodeLaunch(addNode(handle, (Graph *)graph, dependencies, count)->step,
               params);
  return kCudaSuccess;
}

static CudaResult cuGraphConditionalHandleCreate(CudaCondition *condition,
                                                 CudaGraph graph,
                                                 CudaContext context,
                                                 unsigned defaultValue,
                                                 unsigned flags) {
  *condition = ((Graph *)graph)->root->numConditions++;
  return recordInContext(__func__);
}

static CudaResult cuGraphAddNode(CudaGraphNode *handle, CudaGraph graph,
                                 const CudaGraphNode *dependencies,
                                 const CudaEdgeData *edgeData, size_t count,
                                 CudaConditionalParams *params) {
  TRY(recordInContext(__func__));
  Node *node = addNode(handle, (Graph *)graph, dependencies, count);
  node->step[0] = kSkipUnless;
  node->step[1] = params->condition;
  node->isLoop = params->type == kCudaConditionalWhile;
  node->body.root = ((Graph *)graph)->root;
  node->bodyHandle = (CudaGraph)&node->body;
  params->bodies = &node->bodyHandle;
  return kCudaSuccess;
}

static void flatten(Program *program, const Graph *graph) {
  for (Node *node = graph->first; node; node = node->next) {
    node->position = program->numWords;
    appendWords(program, node->step, countStepWords(node->step[0]));
    if (!node->bodyHandle)
      continue;
    size_t body = program->numWords;
    flatten(program, &node->body);
    if (node->isLoop) {
      size_t count = countStepWords(kRepeatIf);
      uint64_t repeat[] = {kRepeatIf, node->step[1],
                           program->numWords + count - body};
      appendWords(program, repeat, count);
    }
    program->words[node->position + 2] = program->numWords - body;
  }
}

static CudaResult cuGraphInstantiateWithFlags(CudaGraphExec *executable,
                                              CudaGraph graph,
                                              unsigned long long flags) {
  TRY(recordInContext(__func__));
  Program *program = acquire(sizeof(Program));
  program->numWords = 0;
  flatten(program, (Graph *)graph);
  *executable = (CudaGraphExec)program;
  return kCudaSuccess;
}

static CudaResult
cuGraphExecKernelNodeSetParams(CudaGraphExec executable, CudaGraphNode node,
                               const CudaKernelParams *params) {
  TRY(recordInContext(__func__));
  encodeLaunch(&((Program *)executable)->words[((Node *)node)->position],
               params);
  return kCudaSuccess;
}

static CudaResult cuGraphLaunch(CudaGraphExec executable, CudaStream stream) {
  TRY(recordInContext(__func__));
  const Program *program = (Program *)executable;
  submit(program->words, program->numWords);
  return kCudaSuccess;
}

static CudaResult cuGraphExecDestroy(CudaGraphExec executable) {
  return release(__func__, executable);
}

static void freeNodes(const Graph *graph) {
  for (Node *node = graph->first, *next; node; node = next) {
    next = node->next;
    freeNodes(&node->body);
    free(node);
  }
}

static CudaResult cuGraphDestroy(CudaGraph graph) {
  freeNodes((Graph *)graph);
  return release(__func__, graph);
}

// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name.
CudaResult cuGetProcAddress_v2(const char *name, void **function,
                               int apiVersion, unsigned long flags,
                               unsigned *searchResult) {
  static const CudaDriver driver = {
#define EXG_DEFINE(name, ...) name,
      EXG_CUDA_FUNCTIONS(EXG_DEFINE) EXG_CUDA_CONDITIONAL_FUNCTIONS(EXG_DEFINE)
#undef EXG_DEFINE
  };
  bool isOptional = apiVersion == kCudaConditionalApiVersion;
  require((isOptional || apiVersion == kCudaApiVersion) &&
              apiVersion <= mock.driverVersion,
          "asked for another version");
  TRY(record(isOptional ? "cuGetProcAddress(optional)" : "cuGetProcAddress"));
  *function = NULL;
  if (mock.missing && strcmp(name, mock.missing) == 0)
    return kCudaSuccess;
#define EXG_FIND(candidate, ...)                                               \
  if (strcmp(name, #candidate) == 0)                                           \
    *function = (void *)driver.candidate;
  if (isOptional) {
    EXG_CUDA_CONDITIONAL_FUNCTIONS(EXG_FIND)
  } else {
    EXG_CUDA_FUNCTIONS(EXG_FIND)
  }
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
