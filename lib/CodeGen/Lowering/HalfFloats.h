//===- HalfFloats.h - Rounding to f16 and bf16 exactly once -----*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_HALFFLOATS_H
#define EXG_CODEGEN_LOWERING_HALFFLOATS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the patterns that convert f64 to f16, and wide integers to bf16.
void populateHalfFloatConversions(RewritePatternSet &patterns);

/// Adds the functions that LLVM calls to round to bf16, if `module` has any.
LogicalResult defineBFloat16Helpers(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_HALFFLOATS_H
