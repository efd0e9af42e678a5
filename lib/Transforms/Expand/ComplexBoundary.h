//===- ComplexBoundary.h - Complex tensors as callers hold them -*- C++ -*-===//
//
// Callers store the two parts of a number side by side. So an entry point takes
// and gives a real tensor with a last dimension of two, which it marks
// `exg.complex`.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_COMPLEXBOUNDARY_H
#define EXG_TRANSFORMS_EXPAND_COMPLEXBOUNDARY_H

#include "exg/IR/Ops.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::exg {

/// Whether `type` is a complex number, or a tensor of them.
inline bool isComplex(Type type) {
  return isa<ComplexType>(getElementTypeOrSelf(type));
}

bool hasComplexSignature(GraphOp graph);

/// Builds the *join* that stands for a value of `type` with these two `parts`.
Value joinParts(OpBuilder &builder, Type type, ValueRange parts);
bool isJoin(Operation *op);

/// Rewrites the signatures of the entry points. Refuses complex variables and
/// declarations.
LogicalResult splitBoundaries(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_COMPLEXBOUNDARY_H
