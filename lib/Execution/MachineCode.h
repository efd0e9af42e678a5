//===- MachineCode.h - From the LLVM dialect to machine code ----*- C++ -*-===//

#ifndef EXG_EXECUTION_MACHINECODE_H
#define EXG_EXECUTION_MACHINECODE_H

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Optimizes `module` for the host CPU. Machine code is generated when a symbol
/// is first looked up.
llvm::Expected<std::unique_ptr<ExecutionEngine>> createJit(ModuleOp module);

llvm::Expected<std::unique_ptr<llvm::Module>>
translate(ModuleOp module, llvm::LLVMContext &context,
          llvm::TargetMachine &machine);

/// Optimizes `module`, and returns its object file.
llvm::Expected<SmallString<0>> emitObject(llvm::Module &module,
                                          llvm::TargetMachine &machine);

} // namespace mlir::exg

#endif // EXG_EXECUTION_MACHINECODE_H
