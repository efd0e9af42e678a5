//===- Launch.h - Running a kernel on the simulated GPU ---------*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_LAUNCH_H
#define EXG_EXECUTION_GPUSIMULATOR_LAUNCH_H

#include "Execution/GpuSimulator/Kernels.h"

namespace mlir::exg::sim {

struct Launch {
  /// Runs the kernel twice from the same memory: with blocks, warps and lanes
  /// in rising order, and in falling order. It fails if the outcomes differ,
  /// on a bad access, and if threads wait in different places.
  llvm::Error run(Memory &memory) const;

  const Kernel *kernel;
  uint32_t blocks, threads, sharedBytes;
  std::vector<uint64_t> parameters;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_LAUNCH_H
