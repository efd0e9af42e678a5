//===- Scalars.h - What each elementwise kind computes ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_SCALARS_H
#define EXG_TRANSFORMS_EXPAND_SCALARS_H

#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// Builds `kind` on scalars.
Value buildScalar(ImplicitLocOpBuilder &builder, ElementwiseKind kind,
                  ValueRange operands);

/// Builds a zero of `type`, which may be complex.
Value buildZero(ImplicitLocOpBuilder &builder, Type type);

/// Returns the element of type `type` that `kind` leaves any other unchanged
/// with.
TypedAttr getNeutralElement(ElementwiseKind kind, Type type);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_SCALARS_H
