//===- Widening.h - Generics that only widen a tensor -----------*- C++ -*-===//
//
// A *widening* makes each element from one of a narrow tensor, in a few cheap
// steps: it converts a half float, unpacks, or applies a zero point and a
// scale. To repeat those in each reader costs less than to store the wide
// tensor.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_WIDENING_H
#define EXG_ANALYSIS_WIDENING_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::exg {

struct Widening {
  /// Returns the widening that gives `tensor`, if one does.
  static std::optional<Widening> find(Value tensor);

  /// Returns the scalar in the body that an element of the result is.
  Value getElement() const {
    return op->getRegion(0).front().back().getOperand(0);
  }

  linalg::GenericOp op;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_WIDENING_H
