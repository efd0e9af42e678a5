//===- Generate.h - The Generate phase for CPUs -----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_GENERATE_H
#define EXG_CODEGEN_CPU_GENERATE_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Brings `kernel`, whose operands are buffers, from value form to buffer form.
LogicalResult generateForCpu(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_GENERATE_H
