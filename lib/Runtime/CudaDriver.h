/*===- CudaDriver.h - The part of CUDA's driver API in use --------*- C -*-===*\
|*                                                                            *|
|* Declared here, so that building needs no toolkit. A test compares these    *|
|* declarations with the toolkit's.                                           *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_RUNTIME_CUDADRIVER_H
#define EXG_RUNTIME_CUDADRIVER_H

#include <stddef.h>

// NOLINTBEGIN(modernize-use-using): this is C.
typedef unsigned CudaResult;
typedef int CudaDevice;
typedef unsigned long long CudaAddress;
typedef struct CUctx_st *CudaContext;
typedef struct CUmod_st *CudaModule;
typedef struct CUfunc_st *CudaFunction;
typedef struct CUstream_st *CudaStream;
typedef struct CUevent_st *CudaEvent;
typedef struct CUgraph_st *CudaGraph;
typedef struct CUgraphNode_st *CudaGraphNode;
typedef struct CUgraphExec_st *CudaGraphExec;
typedef struct CUgraphEdgeData_st CudaEdgeData;
/// The value that a conditional node tests.
typedef unsigned long CudaCondition;

typedef struct CudaKernelParams {
  CudaFunction function;
  unsigned grid[3];
  unsigned block[3];
  unsigned sharedBytes;
  void **parameters;
  void **extra;
  struct CUkern_st *kernel;
  CudaContext context;
} CudaKernelParams;

/// CUDA's parameters for a node of any type, as a conditional node uses them.
typedef struct CudaConditionalParams {
  unsigned nodeType;
  int reservedBefore[3];
  CudaCondition condition;
  unsigned type;
  unsigned numBodies;
  /// Set by the driver. The node owns them.
  CudaGraph *bodies;
  CudaContext context;
  long long reservedAfter[26];
} CudaConditionalParams;

enum {
  /// The functions have their signatures of CUDA 12.0.
  kCudaApiVersion = 12000,
  /// Conditional nodes came with 12.3. Like PyTorch and Warp, we trust them
  /// from 12.4 on.
  kCudaConditionalApiVersion = 12040,

  kCudaSuccess = 0,
  kCudaErrorInvalidValue = 1,
  kCudaErrorOutOfMemory = 2,
  kCudaErrorStubLibrary = 34,
  kCudaErrorNoDevice = 100,
  kCudaErrorInvalidDevice = 101,
  kCudaErrorInvalidImage = 200,
  kCudaErrorInvalidContext = 201,
  kCudaErrorInvalidHandle = 400,
  kCudaErrorNotFound = 500,
  kCudaErrorNotReady = 600,
  kCudaErrorLaunchFailed = 719,
  kCudaErrorNotSupported = 801,

  kCudaComputeCapabilityMajor = 75,
  kCudaComputeCapabilityMinor = 76,
  kCudaMaxDynamicSharedBytes = 8,
  kCudaJitErrorLogBuffer = 5,
  kCudaJitErrorLogBufferBytes = 6,
  kCudaStreamNonBlocking = 1,
  kCudaStreamLegacy = 1,
  kCudaStreamPerThread = 2,
  kCudaEventDisableTiming = 2,
  kCudaNodeTypeConditional = 13,
  kCudaConditionalIf = 0,
  kCudaConditionalWhile = 1,
};

/// Calls `X(name, parameters...)` for each function. All return a `CudaResult`.
#define EXG_CUDA_FUNCTIONS(X)                                                  \
  X(cuGetErrorString, CudaResult, const char **)                               \
  X(cuInit, unsigned)                                                          \
  X(cuDriverGetVersion, int *)                                                 \
  X(cuDeviceGetCount, int *)                                                   \
  X(cuDeviceGet, CudaDevice *, int)                                            \
  X(cuDeviceGetAttribute, int *, unsigned, CudaDevice)                         \
  X(cuDevicePrimaryCtxRetain, CudaContext *, CudaDevice)                       \
  X(cuDevicePrimaryCtxRelease, CudaDevice)                                     \
  X(cuCtxPushCurrent, CudaContext)                                             \
  X(cuCtxPopCurrent, CudaContext *)                                            \
  X(cuCtxSynchronize, void)                                                    \
  X(cuModuleLoadDataEx, CudaModule *, const void *, unsigned, unsigned *,      \
    void **)                                                                   \
  X(cuModuleUnload, CudaModule)                                                \
  X(cuModuleGetFunction, CudaFunction *, CudaModule, const char *)             \
  X(cuFuncSetAttribute, CudaFunction, unsigned, int)                           \
  X(cuMemAlloc, CudaAddress *, size_t)                                         \
  X(cuMemFree, CudaAddress)                                                    \
  X(cuMemAllocHost, void **, size_t)                                           \
  X(cuMemFreeHost, void *)                                                     \
  X(cuMemcpyHtoDAsync, CudaAddress, const void *, size_t, CudaStream)          \
  X(cuMemcpyDtoDAsync, CudaAddress, CudaAddress, size_t, CudaStream)           \
  X(cuMemcpyDtoHAsync, void *, CudaAddress, size_t, CudaStream)                \
  X(cuStreamCreate, CudaStream *, unsigned)                                    \
  X(cuStreamDestroy, CudaStream)                                               \
  X(cuStreamSynchronize, CudaStream)                                           \
  X(cuStreamQuery, CudaStream)                                                 \
  X(cuStreamWaitEvent, CudaStream, CudaEvent, unsigned)                        \
  X(cuEventCreate, CudaEvent *, unsigned)                                      \
  X(cuEventDestroy, CudaEvent)                                                 \
  X(cuEventRecord, CudaEvent, CudaStream)                                      \
  X(cuEventSynchronize, CudaEvent)                                             \
  X(cuLaunchKernel, CudaFunction, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, CudaStream, void **, void **)                \
  X(cuGraphCreate, CudaGraph *, unsigned)                                      \
  X(cuGraphAddKernelNode, CudaGraphNode *, CudaGraph, const CudaGraphNode *,   \
    size_t, const CudaKernelParams *)                                          \
  X(cuGraphInstantiateWithFlags, CudaGraphExec *, CudaGraph,                   \
    unsigned long long)                                                        \
  X(cuGraphExecKernelNodeSetParams, CudaGraphExec, CudaGraphNode,              \
    const CudaKernelParams *)                                                  \
  X(cuGraphLaunch, CudaGraphExec, CudaStream)                                  \
  X(cuGraphExecDestroy, CudaGraphExec)                                         \
  X(cuGraphDestroy, CudaGraph)

/// The same for those of `kCudaConditionalApiVersion`, which a driver may lack.
#define EXG_CUDA_CONDITIONAL_FUNCTIONS(X)                                      \
  X(cuGraphConditionalHandleCreate, CudaCondition *, CudaGraph, CudaContext,   \
    unsigned, unsigned)                                                        \
  X(cuGraphAddNode, CudaGraphNode *, CudaGraph, const CudaGraphNode *,         \
    const CudaEdgeData *, size_t, CudaConditionalParams *)

typedef struct CudaDriver {
#define EXG_DECLARE(name, ...) CudaResult (*name)(__VA_ARGS__);
  EXG_CUDA_FUNCTIONS(EXG_DECLARE)
  EXG_CUDA_CONDITIONAL_FUNCTIONS(EXG_DECLARE)
#undef EXG_DECLARE
} CudaDriver;

/// `cuGetProcAddress_v2`, through which all the others are found.
typedef CudaResult (*CudaGetProcAddress)(const char *name, void **function,
                                         int apiVersion, unsigned long flags,
                                         unsigned *searchResult);
// NOLINTEND(modernize-use-using)

#endif // EXG_RUNTIME_CUDADRIVER_H
