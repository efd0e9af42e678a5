//===- TensorAliases.h - Tensors that will share a buffer -------*- C++ -*-===//

#ifndef EXG_ANALYSIS_TENSORALIASES_H
#define EXG_ANALYSIS_TENSORALIASES_H

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

namespace mlir::exg {

/// Groups each tensor of a graph with its views, and knows where the group is
/// used. Views are whole-buffer aliases: two slices of one tensor count as
/// overlapping. Ops are asked through `BufferizableOpInterface`.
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
  /// Whether the owner of `operand` needs its contents.
  bool isRead(OpOperand &operand) const;

  /// Whether `a` starts before `b` in the text of the graph.
  bool precedes(Operation *a, Operation *b) const {
    return positions.at(a) < positions.at(b);
  }

  /// Returns a use of `value` or an alias that may run during or after `op`,
  /// or null. `except` counts only if a loop lets it run again.
  OpOperand *findUseFrom(Value value, Operation *op,
                         OpOperand *except = nullptr) const;

private:
  void record(Operation *op);

  bufferization::BufferizationOptions options;
  bufferization::AnalysisState state{options};
  DenseMap<Operation *, unsigned> positions;
  DenseMap<Value, Value> origins;
  DenseMap<Value, SmallVector<OpOperand *>> uses;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_TENSORALIASES_H
