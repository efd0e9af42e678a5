//===- Generate.h - The Generate phase for CPUs -----------------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_GENERATE_H
#define EXG_CODEGEN_CPU_GENERATE_H

#include "CodeGen/CPU/LoopEmitter.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Brings `kernel`, whose operands are buffers, from value form to buffer form.
LogicalResult generateForCpu(KernelOp kernel,
                             std::optional<RowRange> rows = std::nullopt);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_GENERATE_H
