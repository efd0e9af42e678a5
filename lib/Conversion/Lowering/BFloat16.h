//===- BFloat16.h - Rounding to bf16 exactly once ---------------*- C++ -*-===//

#ifndef EXG_CONVERSION_LOWERING_BFLOAT16_H
#define EXG_CONVERSION_LOWERING_BFLOAT16_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds the patterns that convert wide integers to bf16.
void populateBFloat16Conversions(RewritePatternSet &patterns);

/// Adds the functions that LLVM calls to round to bf16, if `module` has any.
LogicalResult defineBFloat16Helpers(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_CONVERSION_LOWERING_BFLOAT16_H
