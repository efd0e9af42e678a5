//===- WritesAsKernels.h - Copies and stores as kernels ---------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_WRITESASKERNELS_H
#define EXG_CODEGEN_GPU_WRITESASKERNELS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Replaces each `exg.copy` and `memref.store` between the kernels of `graph`
/// by a kernel in value form: the host cannot reach the device's memory.
void turnWritesIntoKernels(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_WRITESASKERNELS_H
