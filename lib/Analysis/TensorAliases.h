//===- TensorAliases.h - Tensors that will share a buffer -------*- C++ -*-===//

#ifndef EXG_ANALYSIS_TENSORALIASES_H
#define EXG_ANALYSIS_TENSORALIASES_H

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

namespace mlir::exg {

/// Groups each tensor of a function with its views, and knows where the group
/// is used. It serves for estimates of memory before bufferization. Ops are
/// asked through `BufferizableOpInterface`.
class TensorAliases {
public:
  explicit TensorAliases(Operation *graph);

  /// Returns the tensor that `value` is a view of, or else `value`.
  Value getOrigin(Value value) const { return origins.lookup_or(value, value); }

  /// Returns, in program order, the uses of the origin of `value` and of all
  /// its views, except those that only form another view.
  ArrayRef<OpOperand *> getUses(Value value) const;

  /// Whether the owner of `operand` would like to write to its buffer.
  bool isOverwritten(OpOperand &operand) const;

private:
  void record(Operation *op);

  bufferization::BufferizationOptions options;
  bufferization::AnalysisState state{options};
  DenseMap<Value, Value> origins;
  DenseMap<Value, SmallVector<OpOperand *>> uses;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_TENSORALIASES_H
