//===- Kernels.h - A module loaded on the simulated GPU ---------*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_KERNELS_H
#define EXG_EXECUTION_GPUSIMULATOR_KERNELS_H

#include "Execution/GpuSimulator/Retarget.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace mlir::exg::sim {

struct Kernel {
  KernelSignature signature;
  Start start;
  Resume resume;
  /// The driver allows more only on request.
  uint64_t maxSharedBytes = uint64_t{48} << 10;
};

struct Kernels {
  /// Compiles the LLVM IR that `exg-embed-gpu` leaves for the simulator.
  static llvm::Expected<Kernels> load(llvm::StringRef image);

  std::unique_ptr<llvm::orc::LLJIT> code;
  llvm::StringMap<Kernel> byName;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_KERNELS_H
