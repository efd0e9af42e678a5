//===- Checks.h - Whether a module is ready to be lowered -------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_CHECKS_H
#define EXG_CODEGEN_LOWERING_CHECKS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// Whether a value of `type` can cross a function boundary as one word.
bool isPassable(Type type);

/// Checks the ops and the plan of `module`. `generatePass` is the pass that
/// generates the kernels of the target.
LogicalResult checkLowerable(ModuleOp module, StringRef generatePass);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_CHECKS_H
