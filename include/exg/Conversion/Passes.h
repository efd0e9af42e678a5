//===- Passes.h - Conversions into and out of exg ---------------*- C++ -*-===//

#ifndef EXG_CONVERSION_PASSES_H
#define EXG_CONVERSION_PASSES_H

#include "exg/IR/Ops.h"
#include "mlir/Pass/Pass.h"

namespace mlir::exg {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "exg/Conversion/Passes.h.inc"

} // namespace mlir::exg

#endif // EXG_CONVERSION_PASSES_H
