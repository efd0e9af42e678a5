//===- MachineCode.h - From the LLVM dialect to machine code ----*- C++ -*-===//

#ifndef EXG_EXECUTION_MACHINECODE_H
#define EXG_EXECUTION_MACHINECODE_H

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Optimizes `module` for the host CPU. Machine code is generated when a symbol
/// is first looked up.
llvm::Expected<std::unique_ptr<ExecutionEngine>> createJit(ModuleOp module);

/// Returns an object file of position-independent code for `machine`.
llvm::Expected<SmallString<0>>
emitObject(ModuleOp module, llvm::orc::JITTargetMachineBuilder machine);

} // namespace mlir::exg

#endif // EXG_EXECUTION_MACHINECODE_H
