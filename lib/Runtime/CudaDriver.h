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
typedef struct CUgraph_st *CudaGraph;
typedef struct CUgraphExec_st *CudaGraphExec;

enum {
  /// The functions have their signatures of CUDA 12.0.
  kCudaApiVersion = 12000,

  kCudaSuccess = 0,
  kCudaErrorInvalidValue = 1,
  kCudaErrorOutOfMemory = 2,
  kCudaErrorStubLibrary = 34,
  kCudaErrorNoDevice = 100,
  kCudaErrorInvalidDevice = 101,
  kCudaErrorInvalidImage = 200,
  kCudaErrorInvalidContext = 201,
  kCudaErrorNotFound = 500,
  kCudaErrorLaunchFailed = 719,
  kCudaErrorStreamCaptureUnsupported = 900,

  kCudaComputeCapabilityMajor = 75,
  kCudaComputeCapabilityMinor = 76,
  kCudaMaxDynamicSharedBytes = 8,
  kCudaJitErrorLogBuffer = 5,
  kCudaJitErrorLogBufferBytes = 6,
  kCudaStreamNonBlocking = 1,
  kCudaCaptureThreadLocal = 1,
};

/// Calls `X(name, parameters...)` for each function. All return a `CudaResult`.
#define EXG_CUDA_FUNCTIONS(X)                                                  \
  X(cuGetErrorString, CudaResult, const char **)                               \
  X(cuInit, unsigned)                                                          \
  X(cuDeviceGetCount, int *)                                                   \
  X(cuDeviceGet, CudaDevice *, int)                                            \
  X(cuDeviceGetAttribute, int *, unsigned, CudaDevice)                         \
  X(cuDevicePrimaryCtxRetain, CudaContext *, CudaDevice)                       \
  X(cuDevicePrimaryCtxRelease, CudaDevice)                                     \
  X(cuCtxPushCurrent, CudaContext)                                             \
  X(cuCtxPopCurrent, CudaContext *)                                            \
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
  X(cuMemcpyDtoHAsync, void *, CudaAddress, size_t, CudaStream)                \
  X(cuStreamCreate, CudaStream *, unsigned)                                    \
  X(cuStreamDestroy, CudaStream)                                               \
  X(cuStreamSynchronize, CudaStream)                                           \
  X(cuLaunchKernel, CudaFunction, unsigned, unsigned, unsigned, unsigned,      \
    unsigned, unsigned, unsigned, CudaStream, void **, void **)                \
  X(cuStreamBeginCapture, CudaStream, unsigned)                                \
  X(cuStreamEndCapture, CudaStream, CudaGraph *)                               \
  X(cuGraphInstantiateWithFlags, CudaGraphExec *, CudaGraph,                   \
    unsigned long long)                                                        \
  X(cuGraphLaunch, CudaGraphExec, CudaStream)                                  \
  X(cuGraphExecDestroy, CudaGraphExec)                                         \
  X(cuGraphDestroy, CudaGraph)

typedef struct CudaDriver {
#define EXG_DECLARE(name, ...) CudaResult (*name)(__VA_ARGS__);
  EXG_CUDA_FUNCTIONS(EXG_DECLARE)
#undef EXG_DECLARE
} CudaDriver;

/// `cuGetProcAddress_v2`, through which all the others are found.
typedef CudaResult (*CudaGetProcAddress)(const char *name, void **function,
                                         int apiVersion, unsigned long flags,
                                         unsigned *searchResult);
// NOLINTEND(modernize-use-using)

#endif // EXG_RUNTIME_CUDADRIVER_H
