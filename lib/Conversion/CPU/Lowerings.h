//===- Lowerings.h - Lowering single exg ops for CPUs -----------*- C++ -*-===//

#ifndef EXG_CONVERSION_CPU_LOWERINGS_H
#define EXG_CONVERSION_CPU_LOWERINGS_H

#include "Analysis/Fingerprint.h"
#include "Conversion/CPU/Pointers.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <map>

namespace mlir::exg {

/// The symbols of a lowered module. The first two are followed by the name of
/// an entry point.
constexpr StringLiteral kEntryPrefix = "exg_entry_";
constexpr StringLiteral kArenaBytesPrefix = "exg_arena_bytes_";
constexpr StringLiteral kConstantsName = "exg_constants";
constexpr StringLiteral kInitialVariablesName = "exg_initial_variables";

/// Replace `op` by branches between blocks. Its regions may already have
/// several blocks, the last of which ends in the terminator.
void lowerToBranches(IfOp op);
void lowerToBranches(ForOp op);
void lowerToBranches(WhileOp op);

/// The functions of a module's kernels. Identical kernels share one.
using KernelFunctions = std::map<Fingerprint, LLVM::LLVMFuncOp>;

/// Inlines `op`, which is in buffer form, or makes it one of `functions`.
/// `closure` points to eight bytes for each operand.
void lowerKernel(PointerBuilder &builder, KernelOp op, Value context,
                 Value closure, KernelFunctions &functions);

void lowerCopy(PointerBuilder &builder, CopyOp op);

} // namespace mlir::exg

#endif // EXG_CONVERSION_CPU_LOWERINGS_H
