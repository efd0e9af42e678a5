//===- Appends.h - Tensors that grow where they lie -------------*- C++ -*-===//
//
// A carry, result or variable whose sizes change lies at the start of a
// *store*, a tensor of its capacity. Each next value is *stowed*: inserted into
// an empty store. That is an *append* if the value starts with what an earlier
// store holds:
//
//   %old = tensor.extract_slice %store[0] [%n]
//   %new = concatenation of %old and %row
//   %next = tensor.insert_slice %new into tensor.empty(%capacity) [0] [%n + 1]
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_APPENDS_H
#define EXG_ANALYSIS_APPENDS_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

struct Append {
  /// Returns nothing unless `stow` is one. The two stores may differ in shape.
  static std::optional<Append> find(tensor::InsertSliceOp stow);

  /// The earlier store.
  Value store;
  /// What makes the value from its start, first to last.
  SmallVector<Operation *> updates;
};

/// If `op` is an insertion, or a loop that does nothing but insert, returns the
/// operand that it updates.
OpOperand *getUpdatedOperand(Operation *op);

/// Returns what `tensor` is a cast of, or else `tensor`.
Value skipTensorCasts(Value tensor);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_APPENDS_H
