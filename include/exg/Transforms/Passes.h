//===- Passes.h - The phases between import and lowering --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PASSES_H
#define EXG_TRANSFORMS_PASSES_H

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::exg {

/// Gives the ops of exg their `SequenceOpInterface`.
void registerSequenceExpansions(DialectRegistry &registry);

/// Gives the structure, state and kernels of exg their
/// `BufferizableOpInterface`, for upstream's One-Shot Bufferize.
void registerBufferizableModels(DialectRegistry &registry);

/// The values of an option that names a layout, as upstream spells them.
inline llvm::cl::ValuesClass getLayoutMapValues() {
  using bufferization::LayoutMapOption;
  return llvm::cl::values(
      clEnumValN(LayoutMapOption::IdentityLayoutMap, "identity-layout-map",
                 "Dense"),
      clEnumValN(LayoutMapOption::FullyDynamicLayoutMap,
                 "fully-dynamic-layout-map", "Any strides and offset"),
      clEnumValN(LayoutMapOption::InferLayoutMap, "infer-layout-map",
                 "The same, but a result has the layout that it comes in"));
}

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "exg/Transforms/Passes.h.inc"

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PASSES_H
