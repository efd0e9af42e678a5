//===- Instructions.h - PTX instructions on the host ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_GPUSIMULATOR_INSTRUCTIONS_H
#define EXG_EXECUTION_GPUSIMULATOR_INSTRUCTIONS_H

#include "Execution/GpuSimulator/Thread.h"

namespace mlir::exg::sim {

/// Return null for what is not simulated. `name` is that of an intrinsic
/// without `llvm.nvvm.`, or the text of inline assembly.
Instruction findThreadInstruction(llvm::StringRef name);
Instruction findWarpInstruction(llvm::StringRef name);

} // namespace mlir::exg::sim

#endif // EXG_EXECUTION_GPUSIMULATOR_INSTRUCTIONS_H
