//===- Retarget.h - NVVM kernels as coroutines for the host -----*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_RETARGET_H
#define EXG_EXECUTION_GPUSIMULATOR_RETARGET_H

#include "Execution/GpuSimulator/Thread.h"
#include "llvm/IR/Module.h"

namespace mlir::exg::sim {

/// What a kernel becomes. Runs `thread` until it first waits, or ends.
using Start = void *(*)(Thread * thread, const uint64_t *parameters);
/// Takes what `Start` returned, and runs the thread until it waits again.
using Resume = void (*)(void *coroutine);
constexpr llvm::StringLiteral kResumeName = "exg_resume";

struct KernelSignature {
  std::string name;
  size_t numParameters;
  uint64_t maxThreads;
};

/// Replaces each kernel of `module` by a `Start` of the same name, and adds the
/// `Resume`. The module must have no masked loads, and LLVM's coroutine passes
/// must run afterwards.
llvm::Expected<std::vector<KernelSignature>> retarget(llvm::Module &module);

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_RETARGET_H
