//===- SimulatedCuda.cpp - The simulator as a CUDA driver -----------------===//
//
// With EXG_CUDA_DRIVER naming this library, one compiled for gpu-sim runs
// without a GPU.
//
//===----------------------------------------------------------------------===//

#include "Execution/GpuSimulator/Driver.h"

// NOLINTNEXTLINE(readability-identifier-naming): the name is CUDA's.
extern "C" CudaResult cuGetProcAddress_v2(const char *name, void **function,
                                          int apiVersion, unsigned long flags,
                                          unsigned *searchResult) {
  return mlir::exg::sim::getProcAddress(name, function, apiVersion, flags,
                                        searchResult);
}
