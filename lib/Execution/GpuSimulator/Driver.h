//===- Driver.h - A CUDA driver whose GPU is simulated ----------*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_DRIVER_H
#define EXG_EXECUTION_GPUSIMULATOR_DRIVER_H

#include "Runtime/CudaDriver.h"

namespace mlir::exg::sim {

/// The `CudaGetProcAddress` of the simulated driver.
CudaResult getProcAddress(const char *name, void **function, int apiVersion,
                          unsigned long flags, unsigned *searchResult);

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_DRIVER_H
