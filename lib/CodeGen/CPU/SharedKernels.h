//===- SharedKernels.h - Making layers run the same code --------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_SHAREDKERNELS_H
#define EXG_CODEGEN_CPU_SHAREDKERNELS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Kernels that differ only in scalar constants, such as the zero points of two
/// layers, take those as inputs. They are then equal, and share a function.
void passDifferingConstants(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_SHAREDKERNELS_H
