//===- Driver.cpp - A CUDA driver whose GPU is simulated ------------------===//
//
// The launcher runs on this unchanged. To show its mistakes, work on a stream
// is put off until the stream is synchronized, and the rules on contexts,
// captures and limits are enforced.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Driver.h"

#include "Execution/GpuSimulator/Launch.h"
#include "llvm/ADT/StringSwitch.h"

#include <mutex>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::sim;

namespace {
/// Also what a graph is, instantiated or not.
using Work = std::vector<std::function<Error()>>;

struct Stream {
  void add(Work::value_type step) {
    (captured ? *captured : pending).push_back(std::move(step));
  }

  Work pending;
  std::unique_ptr<Work> captured;
};

/// Like a real one, the GPU is shared by the whole process.
struct Gpu {
  std::mutex mutex;
  Memory memory;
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

template <typename T, typename Handle>
static T &unwrap(Handle handle) {
  return *reinterpret_cast<T *>(handle);
}

template <typename Handle, typename T>
static CudaResult give(Handle *handle, T *object) {
  *handle = reinterpret_cast<Handle>(object);
  return kCudaSuccess;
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

static CudaResult cuDeviceGetCount(int *count) {
  *count = 1;
  return kCudaSuccess;
}

static CudaResult cuDeviceGet(CudaDevice *device, int ordinal) {
  *device = ordinal;
  return ordinal == 0
             ? kCudaSuccess
             : fail(kCudaErrorInvalidDevice, "there is no such device");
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
  return context ? give(context, &getGpu()) : kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

static CudaResult cuModuleLoadDataEx(CudaModule *module, const void *image,
                                     unsigned, unsigned *, void **) {
  Expected<Kernels> kernels = Kernels::load(static_cast<const char *>(image));
  if (!kernels)
    return fail(kCudaErrorInvalidImage, toString(kernels.takeError()));
  return give(module, new Kernels(std::move(*kernels)));
}

static CudaResult cuModuleUnload(CudaModule module) {
  return destroy<Kernels>(module);
}

static CudaResult cuModuleGetFunction(CudaFunction *function, CudaModule module,
                                      const char *name) {
  StringMap<Kernel> &kernels = unwrap<Kernels>(module).byName;
  auto found = kernels.find(name);
  return found == kernels.end()
             ? fail(kCudaErrorNotFound, "there is no kernel " + Twine(name))
             : give(function, &found->second);
}

static CudaResult cuFuncSetAttribute(CudaFunction function, unsigned attribute,
                                     int value) {
  constexpr int kMostSharedBytes = 99 << 10;
  if (attribute != kCudaMaxDynamicSharedBytes || value > kMostSharedBytes)
    return fail(kCudaErrorInvalidValue,
                "not every GPU has that much shared memory");
  unwrap<Kernel>(function).maxSharedBytes = value;
  return kCudaSuccess;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static CudaResult cuMemAlloc(CudaAddress *address, size_t bytes) {
  if (bytes == 0)
    return fail(kCudaErrorInvalidValue, "an allocation is empty");
  *address = getGpu().memory.allocate(bytes);
  return *address ? kCudaSuccess : fail(kCudaErrorOutOfMemory, "out of memory");
}

static CudaResult cuMemFree(CudaAddress address) {
  return getGpu().memory.free(address)
             ? kCudaSuccess
             : fail(kCudaErrorInvalidValue, "the address is not allocated");
}

static CudaResult cuMemAllocHost(void **address, size_t bytes) {
  return give(address, new char[bytes]);
}

static CudaResult cuMemFreeHost(void *address) {
  delete[] static_cast<char *>(address);
  return kCudaSuccess;
}

/// Adds a step that calls `copy` on the bytes at `address`.
template <typename Copy>
static CudaResult addCopy(CudaStream stream, CudaAddress address, size_t bytes,
                          const Copy &copy) {
  unwrap<Stream>(stream).add([=]() -> Error {
    char *place = getGpu().memory.translate(address, bytes);
    if (!place)
      return createStringError("a copy lies outside any allocation");
    copy(place);
    return Error::success();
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

static CudaResult cuMemcpyDtoHAsync(void *host, CudaAddress device,
                                    size_t bytes, CudaStream stream) {
  return addCopy(stream, device, bytes,
                 [=](char *place) { std::memcpy(host, place, bytes); });
}

//===----------------------------------------------------------------------===//
// Streams and graphs
//===----------------------------------------------------------------------===//

static CudaResult cuStreamCreate(CudaStream *stream, unsigned) {
  return give(stream, new Stream);
}

static CudaResult cuStreamDestroy(CudaStream stream) {
  return destroy<Stream>(stream);
}

static CudaResult cuStreamSynchronize(CudaStream handle) {
  // Nothing here puts work on the default stream.
  if (!handle)
    return kCudaSuccess;
  auto &stream = unwrap<Stream>(handle);
  if (stream.captured)
    return fail(kCudaErrorStreamCaptureUnsupported,
                "the stream is being captured");
  for (const auto &step : std::exchange(stream.pending, {}))
    if (Error error = step())
      return fail(kCudaErrorLaunchFailed, toString(std::move(error)));
  return kCudaSuccess;
}

static CudaResult cuLaunchKernel(CudaFunction function, unsigned blocks,
                                 unsigned, unsigned, unsigned threads, unsigned,
                                 unsigned, unsigned sharedBytes,
                                 CudaStream stream, void **parameters,
                                 void **) {
  const auto &kernel = unwrap<Kernel>(function);
  if (blocks == 0 || threads == 0 || threads > kernel.signature.maxThreads ||
      sharedBytes > kernel.maxSharedBytes)
    return fail(kCudaErrorInvalidValue,
                "a launch is beyond its kernel's limits");
  Launch launch{&kernel, blocks, threads, sharedBytes, {}};
  for (void *parameter : ArrayRef(parameters, kernel.signature.numParameters))
    launch.parameters.push_back(*static_cast<uint64_t *>(parameter));
  unwrap<Stream>(stream).add([=] { return launch.run(getGpu().memory); });
  return kCudaSuccess;
}

static CudaResult cuStreamBeginCapture(CudaStream stream, unsigned) {
  unwrap<Stream>(stream).captured = std::make_unique<Work>();
  return kCudaSuccess;
}

static CudaResult cuStreamEndCapture(CudaStream stream, CudaGraph *graph) {
  return give(graph, unwrap<Stream>(stream).captured.release());
}

static CudaResult cuGraphInstantiateWithFlags(CudaGraphExec *instance,
                                              CudaGraph graph,
                                              unsigned long long) {
  return give(instance, new Work(unwrap<Work>(graph)));
}

static CudaResult cuGraphLaunch(CudaGraphExec graph, CudaStream stream) {
  for (const auto &step : unwrap<Work>(graph))
    unwrap<Stream>(stream).add(step);
  return kCudaSuccess;
}

static CudaResult cuGraphExecDestroy(CudaGraphExec graph) {
  return destroy<Work>(graph);
}

static CudaResult cuGraphDestroy(CudaGraph graph) {
  return destroy<Work>(graph);
}

//===----------------------------------------------------------------------===//
// Entry
//===----------------------------------------------------------------------===//

static bool needsContext(StringRef name) {
  return !name.starts_with("cuDevice") &&
         !is_contained({"cuCtxPushCurrent", "cuGetErrorString", "cuInit"},
                       name);
}

template <auto Function, typename... Parameters>
static CudaResult enter(Parameters... arguments) {
  std::scoped_lock lock(getGpu().mutex);
  return Function(arguments...);
}

template <auto Function, typename... Parameters>
static CudaResult enterInContext(Parameters... arguments) {
  if (getCaller().pushedContexts == 0)
    return fail(kCudaErrorInvalidContext, "no context is current");
  return enter<Function>(arguments...);
}

CudaResult sim::getProcAddress(const char *name, void **function, int,
                               unsigned long, unsigned *searchResult) {
  *function = StringSwitch<void *>(name)
#define EXG_CASE(NAME, ...)                                                    \
  .Case(#NAME, reinterpret_cast<void *>(                                       \
                   needsContext(#NAME) ? enterInContext<NAME, __VA_ARGS__>     \
                                       : enter<NAME, __VA_ARGS__>))
                  EXG_CUDA_FUNCTIONS(EXG_CASE)
#undef EXG_CASE
                      .Default(nullptr);
  if (searchResult)
    *searchResult = *function == nullptr;
  return kCudaSuccess;
}
