//===- Driver.cpp - A CUDA driver whose GPU is simulated ------------------===//
//
// The launcher runs on this unchanged. To show its mistakes, work on a stream
// is put off for as long as CUDA allows, and the rules on contexts, handles,
// graphs and limits are enforced.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Driver.h"

#include "Execution/GpuSimulator/Counts.h"
#include "Execution/GpuSimulator/Graphs.h"
#include "llvm/ADT/StringSwitch.h"

#include <mutex>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::sim;

namespace {
/// Like a real one, the GPU is shared by the whole process.
struct Gpu {
  std::mutex mutex;
  Memory memory;
  PinnedMemory pinned;
  Streams streams;
};

struct Caller {
  unsigned pushedContexts = 0;
  std::string lastError;
};
} // namespace

static Gpu &getGpu() {
  static Gpu gpu;
  return gpu;
}

static Caller &getCaller() {
  thread_local Caller caller;
  return caller;
}

static CudaResult fail(CudaResult result, const Twine &message) {
  getCaller().lastError = message.str();
  return result;
}

static CudaResult failIf(CudaResult result, Error error) {
  if (error)
    return fail(result, toString(std::move(error)));
  return kCudaSuccess;
}

static CudaResult failUnless(bool holds, CudaResult result,
                             const Twine &message) {
  if (!holds)
    return fail(result, message);
  return kCudaSuccess;
}

static void count(uint64_t Counts::*event) {
  if (Counts *counts = Counts::getCurrent())
    ++(counts->*event);
}

/// Runs all work before `mark`. This is the only place where the host waits.
static CudaResult waitFor(const Mark &mark) {
  count(&Counts::waits);
  while (!mark.isReached())
    if (Error error = mark.advance().takeError())
      return failIf(kCudaErrorLaunchFailed, std::move(error));
  return kCudaSuccess;
}

template <typename T, typename Handle>
static T &unwrap(Handle handle) {
  return *reinterpret_cast<T *>(handle);
}

template <typename Handle, typename T>
static CudaResult give(Handle *handle, T *object) {
  *handle = reinterpret_cast<Handle>(object);
  return kCudaSuccess;
}

template <typename Handle, typename T>
static CudaResult give(Handle *handle, Expected<std::unique_ptr<T>> object,
                       CudaResult failure) {
  return object ? give(handle, object->release())
                : failIf(failure, object.takeError());
}

template <typename T, typename Handle>
static CudaResult destroy(Handle handle) {
  delete &unwrap<T>(handle);
  return kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Devices and contexts
//===----------------------------------------------------------------------===//

static CudaResult cuGetErrorString(CudaResult, const char **text) {
  return give(text, getCaller().lastError.c_str());
}

static CudaResult cuInit(unsigned) { return kCudaSuccess; }

static CudaResult cuDriverGetVersion(int *version) {
  *version = kCudaConditionalApiVersion;
  return kCudaSuccess;
}

static CudaResult cuDeviceGetCount(int *count) {
  *count = 1;
  return kCudaSuccess;
}

static CudaResult cuDeviceGet(CudaDevice *device, int ordinal) {
  *device = ordinal;
  return failUnless(ordinal == 0, kCudaErrorInvalidDevice,
                    "there is no such device");
}

static CudaResult cuDeviceGetAttribute(int *value, unsigned attribute,
                                       CudaDevice) {
  *value = attribute == kCudaComputeCapabilityMajor ? 8 : 0;
  return kCudaSuccess;
}

static CudaResult cuDevicePrimaryCtxRetain(CudaContext *context, CudaDevice) {
  return give(context, &getGpu());
}

static CudaResult cuDevicePrimaryCtxRelease(CudaDevice) { return kCudaSuccess; }

static CudaResult cuCtxPushCurrent(CudaContext) {
  ++getCaller().pushedContexts;
  return kCudaSuccess;
}

static CudaResult cuCtxPopCurrent(CudaContext *context) {
  --getCaller().pushedContexts;
  if (context)
    return give(context, &getGpu());
  return kCudaSuccess;
}

static CudaResult cuCtxSynchronize() {
  return waitFor(getGpu().streams.markAll());
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

static CudaResult cuModuleLoadDataEx(CudaModule *module, const void *image,
                                     unsigned, unsigned *, void **) {
  return give(module, LoadedModule::load(static_cast<const char *>(image)),
              kCudaErrorInvalidImage);
}

static CudaResult cuModuleUnload(CudaModule module) {
  return destroy<LoadedModule>(module);
}

static CudaResult cuModuleGetFunction(CudaFunction *function, CudaModule module,
                                      const char *name) {
  StringMap<LoadedFunction> &functions = unwrap<LoadedModule>(module).functions;
  auto found = functions.find(name);
  return found == functions.end()
             ? fail(kCudaErrorNotFound, "there is no kernel " + Twine(name))
             : give(function, &found->second);
}

static CudaResult cuFuncSetAttribute(CudaFunction function, unsigned attribute,
                                     int value) {
  constexpr int kMostSharedBytes = 99 << 10;
  if (attribute != kCudaMaxDynamicSharedBytes || value > kMostSharedBytes)
    return fail(kCudaErrorInvalidValue,
                "not every GPU has that much shared memory");
  if (Kernel *kernel = unwrap<LoadedFunction>(function).kernel)
    kernel->maxSharedBytes = value;
  return kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static CudaResult cuMemAlloc(CudaAddress *address, size_t bytes) {
  if (bytes == 0)
    return fail(kCudaErrorInvalidValue, "an allocation is empty");
  *address = getGpu().memory.allocate(bytes);
  return failUnless(*address, kCudaErrorOutOfMemory, "out of memory");
}

static CudaResult cuMemFree(CudaAddress address) {
  return failUnless(getGpu().memory.free(address), kCudaErrorInvalidValue,
                    "the address is not allocated");
}

static CudaResult cuMemAllocHost(void **address, size_t bytes) {
  // Like device memory, it starts as garbage.
  std::vector<char> memory(bytes, '\xff');
  *address = memory.data();
  getGpu().pinned[bit_cast<uint64_t>(*address)] = std::move(memory);
  return kCudaSuccess;
}

static CudaResult cuMemFreeHost(void *address) {
  return failUnless(getGpu().pinned.erase(bit_cast<uint64_t>(address)),
                    kCudaErrorInvalidValue, "the address is not allocated");
}

/// Adds a task that calls `copy` on the bytes at `address`.
template <typename Copy>
static CudaResult addCopy(CudaStream stream, CudaAddress address, size_t bytes,
                          const Copy &copy) {
  getGpu().streams.add(stream, [=]() -> Expected<bool> {
    char *place = getGpu().memory.translate(address, bytes);
    if (!place)
      return createStringError("a copy lies outside any allocation");
    copy(place);
    return true;
  });
  return kCudaSuccess;
}

static CudaResult cuMemcpyHtoDAsync(CudaAddress device, const void *host,
                                    size_t bytes, CudaStream stream) {
  // A driver has read pageable memory by the time it returns.
  auto staged =
      std::make_shared<std::string>(static_cast<const char *>(host), bytes);
  return addCopy(stream, device, bytes,
                 [=](char *place) { copy(*staged, place); });
}

static CudaResult cuMemcpyDtoDAsync(CudaAddress to, CudaAddress from,
                                    size_t bytes, CudaStream stream) {
  auto staged = std::make_shared<std::string>();
  addCopy(stream, from, bytes,
          [=](char *place) { staged->assign(place, bytes); });
  return addCopy(stream, to, bytes, [=](char *place) { copy(*staged, place); });
}

static CudaResult cuMemcpyDtoHAsync(void *host, CudaAddress device,
                                    size_t bytes, CudaStream stream) {
  return addCopy(stream, device, bytes,
                 [=](char *place) { std::memcpy(host, place, bytes); });
}

//===----------------------------------------------------------------------===//
// Streams and events
//===----------------------------------------------------------------------===//

static CudaResult cuStreamCreate(CudaStream *stream, unsigned flags) {
  *stream = getGpu().streams.create(flags != kCudaStreamNonBlocking);
  return kCudaSuccess;
}

static CudaResult cuStreamDestroy(CudaStream stream) {
  return failUnless(getGpu().streams.destroy(stream), kCudaErrorInvalidHandle,
                    "a default stream cannot be destroyed");
}

static CudaResult cuStreamSynchronize(CudaStream stream) {
  return waitFor(getGpu().streams.mark(stream));
}

/// The GPU makes a little progress each time that it is asked.
static CudaResult cuStreamQuery(CudaStream stream) {
  Expected<bool> isIdle = getGpu().streams.mark(stream).advance();
  if (!isIdle)
    return failIf(kCudaErrorLaunchFailed, isIdle.takeError());
  return failUnless(*isIdle, kCudaErrorNotReady, "the stream is busy");
}

static CudaResult cuStreamWaitEvent(CudaStream stream, CudaEvent event,
                                    unsigned) {
  getGpu().streams.addWait(stream, unwrap<Mark>(event));
  return kCudaSuccess;
}

static CudaResult cuEventCreate(CudaEvent *event, unsigned) {
  return give(event, new Mark);
}

static CudaResult cuEventDestroy(CudaEvent event) {
  return destroy<Mark>(event);
}

static CudaResult cuEventRecord(CudaEvent event, CudaStream stream) {
  unwrap<Mark>(event) = getGpu().streams.mark(stream);
  return kCudaSuccess;
}

static CudaResult cuEventSynchronize(CudaEvent event) {
  return waitFor(unwrap<Mark>(event));
}

static CudaResult cuLaunchKernel(CudaFunction function, unsigned gridX,
                                 unsigned gridY, unsigned gridZ,
                                 unsigned blockX, unsigned blockY,
                                 unsigned blockZ, unsigned sharedBytes,
                                 CudaStream stream, void **parameters,
                                 void **extra) {
  Expected<KernelCall> call = KernelCall::create({function,
                                                  {gridX, gridY, gridZ},
                                                  {blockX, blockY, blockZ},
                                                  sharedBytes,
                                                  parameters,
                                                  extra,
                                                  /*kernel=*/nullptr,
                                                  /*context=*/nullptr});
  if (!call)
    return failIf(kCudaErrorInvalidValue, call.takeError());
  count(&Counts::launches);
  Gpu &gpu = getGpu();
  gpu.streams.add(stream, [&gpu, call = std::move(*call)]() -> Expected<bool> {
    if (Error error = call.run(gpu.memory, gpu.pinned, /*conditions=*/nullptr))
      return error;
    return true;
  });
  return kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

static CudaResult checkContext(CudaContext context) {
  return failUnless(context == reinterpret_cast<CudaContext>(&getGpu()),
                    kCudaErrorInvalidContext, "there is no such context");
}

static CudaResult cuGraphCreate(CudaGraph *graph, unsigned) {
  return give(graph, new Graph);
}

static CudaResult cuGraphDestroy(CudaGraph graph) {
  return unwrap<Graph>(graph).isBody()
             ? fail(kCudaErrorInvalidValue, "a body belongs to its node")
             : destroy<Graph>(graph);
}

static CudaResult cuGraphAddKernelNode(CudaGraphNode *node, CudaGraph graph,
                                       const CudaGraphNode *dependencies,
                                       size_t numDependencies,
                                       const CudaKernelParams *params) {
  return failIf(kCudaErrorInvalidValue,
                unwrap<Graph>(graph)
                    .addKernel({dependencies, numDependencies}, *params)
                    .moveInto(*node));
}

static CudaResult cuGraphConditionalHandleCreate(CudaCondition *condition,
                                                 CudaGraph graph,
                                                 CudaContext context, unsigned,
                                                 unsigned) {
  if (CudaResult result = checkContext(context))
    return result;
  *condition = unwrap<Graph>(graph).createCondition();
  return kCudaSuccess;
}

static CudaResult cuGraphAddNode(CudaGraphNode *node, CudaGraph graph,
                                 const CudaGraphNode *dependencies,
                                 const CudaEdgeData *, size_t numDependencies,
                                 CudaConditionalParams *params) {
  if (CudaResult result = checkContext(params->context))
    return result;
  return failIf(kCudaErrorInvalidValue,
                unwrap<Graph>(graph)
                    .addConditional({dependencies, numDependencies}, *params)
                    .moveInto(*node));
}

static CudaResult cuGraphInstantiateWithFlags(CudaGraphExec *instance,
                                              CudaGraph graph,
                                              unsigned long long) {
  return give(instance, GraphInstance::create(unwrap<Graph>(graph)),
              kCudaErrorInvalidValue);
}

static CudaResult cuGraphExecDestroy(CudaGraphExec instance) {
  return destroy<GraphInstance>(instance);
}

static CudaResult
cuGraphExecKernelNodeSetParams(CudaGraphExec instance, CudaGraphNode node,
                               const CudaKernelParams *params) {
  return failIf(kCudaErrorInvalidValue,
                unwrap<GraphInstance>(instance).setKernel(node, *params));
}

static CudaResult cuGraphLaunch(CudaGraphExec instance, CudaStream stream) {
  count(&Counts::graphLaunches);
  Gpu &gpu = getGpu();
  gpu.streams.add(
      stream, unwrap<GraphInstance>(instance).launch(gpu.memory, gpu.pinned));
  return kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Entry
//===----------------------------------------------------------------------===//

static bool needsContext(StringRef name) {
  return !name.starts_with("cuDevice") &&
         !is_contained({"cuCtxPushCurrent", "cuDriverGetVersion",
                        "cuGetErrorString", "cuInit"},
                       name);
}

template <typename Argument>
static bool isStaleStream(Argument argument) {
  if constexpr (std::is_same_v<Argument, CudaStream>)
    return !getGpu().streams.contains(argument);
  return false;
}

template <auto Function, typename... Parameters>
static CudaResult enter(Parameters... arguments) {
  std::scoped_lock lock(getGpu().mutex);
  if ((isStaleStream(arguments) || ...))
    return fail(kCudaErrorInvalidHandle, "there is no such stream");
  return Function(arguments...);
}

template <auto Function, typename... Parameters>
static CudaResult enterInContext(Parameters... arguments) {
  if (getCaller().pushedContexts == 0)
    return fail(kCudaErrorInvalidContext, "no context is current");
  return enter<Function>(arguments...);
}

/// Returns `Function`, wrapped in the checks that all calls get.
template <auto Function>
static void *wrap(StringRef name) {
  decltype(Function) entry = enter<Function>;
  if (needsContext(name))
    entry = enterInContext<Function>;
  return reinterpret_cast<void *>(entry);
}

CudaResult sim::getProcAddress(const char *name, void **function,
                               int apiVersion, unsigned long,
                               unsigned *searchResult) {
  StringSwitch<void *> functions(name);
#define EXG_CASE(NAME, ...) functions.Case(#NAME, wrap<NAME>(#NAME));
  EXG_CUDA_FUNCTIONS(EXG_CASE)
  if (apiVersion >= kCudaConditionalApiVersion) {
    EXG_CUDA_CONDITIONAL_FUNCTIONS(EXG_CASE)
  }
#undef EXG_CASE
  *function = functions.Default(nullptr);
  if (searchResult)
    *searchResult = *function == nullptr;
  return kCudaSuccess;
}
