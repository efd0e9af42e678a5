//===- DeviceLowering.h - The device's graphs as GPU kernels ----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_DEVICELOWERING_H
#define EXG_CODEGEN_GPU_DEVICELOWERING_H

#include "CodeGen/GPU/Outline.h"
#include "CodeGen/Lowering/StoredGlobals.h"

namespace mlir::exg {

/// Gives each kernel of `outlined` a `gpu.func` with the parameters that
/// Runtime/Launcher.h describes. Returns the messages of their checks.
std::string lowerDeviceGraphs(ModuleOp module, const Outlined &outlined,
                              const StoredGlobals &globals);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_DEVICELOWERING_H
