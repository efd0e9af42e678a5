//===- Calls.h - Kernels with their arguments, ready to run -----*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_CALLS_H
#define EXG_EXECUTION_GPUSIMULATOR_CALLS_H

#include "Execution/GpuSimulator/Launch.h"
#include "Runtime/CudaDriver.h"

#include <variant>

namespace mlir::exg::sim {

/// Lets work that comes later see whether its owner has been destroyed.
using Lifetime = std::shared_ptr<std::monostate>;

struct LoadedFunction {
  /// Null for the launcher's condition kernel. That is PTX, so the simulator
  /// has its own version.
  Kernel *kernel;
  Lifetime::weak_type module;
};

struct LoadedModule {
  static llvm::Expected<std::unique_ptr<LoadedModule>>
  load(llvm::StringRef image);

  Kernels kernels;
  llvm::StringMap<LoadedFunction> functions;
  Lifetime lifetime = std::make_shared<std::monostate>();
};

/// Host memory that kernels may read, by address.
using PinnedMemory = std::map<uint64_t, std::vector<char>>;

/// The conditions of a running graph that are set and not yet tested.
using Conditions = std::map<CudaCondition, bool>;

class KernelCall {
public:
  /// Copies the arguments. Fails if the launch is beyond the kernel's limits.
  static llvm::Expected<KernelCall> create(const CudaKernelParams &params);

  /// Outside a graph, `conditions` is null.
  llvm::Error run(Memory &memory, const PinnedMemory &pinned,
                  Conditions *conditions) const;

private:
  KernelCall(Launch launch, Lifetime::weak_type module)
      : launch(std::move(launch)), module(std::move(module)) {}

  llvm::Error setCondition(Memory &memory, const PinnedMemory &pinned,
                           Conditions &conditions) const;

  Launch launch;
  Lifetime::weak_type module;
};

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_CALLS_H
