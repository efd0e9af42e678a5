//===- LowerKernel.h - Kernels and copies as LLVM code ----------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_LOWERKERNEL_H
#define EXG_CODEGEN_CPU_LOWERKERNEL_H

#include "Analysis/Fingerprint.h"
#include "CodeGen/Lowering/Pointers.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <map>

namespace mlir::exg {

/// The functions of a module's kernels. Identical kernels share one.
using KernelFunctions = std::map<Fingerprint, LLVM::LLVMFuncOp>;

/// Inlines `op`, which is in buffer form, or makes it one of `functions`.
/// `closure` points to eight bytes for each operand, and eight more.
void lowerKernel(PointerBuilder &builder, KernelOp op, Value context,
                 Value closure, KernelFunctions &functions);

void lowerCopy(PointerBuilder &builder, CopyOp op);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_LOWERKERNEL_H
