//===- Jit.h - Machine code for this process --------------------*- C++ -*-===//

#ifndef EXG_EXECUTION_JIT_H
#define EXG_EXECUTION_JIT_H

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Optimizes `module`, which is in the LLVM dialect, for the host CPU. Machine
/// code is generated when a symbol is first looked up.
llvm::Expected<std::unique_ptr<ExecutionEngine>> createJit(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_H
