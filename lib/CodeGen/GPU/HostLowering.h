//===- HostLowering.h - The host's graphs, around the launcher --*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_HOSTLOWERING_H
#define EXG_CODEGEN_GPU_HOSTLOWERING_H

#include "CodeGen/GPU/Outline.h"
#include "CodeGen/Lowering/StoredGlobals.h"

namespace mlir::exg {

/// Lowers `graphs`, which come callees first.
void lowerHostGraphs(ModuleOp module, ArrayRef<GraphOp> graphs,
                     const Outlined &outlined, const StoredGlobals &globals);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_HOSTLOWERING_H
