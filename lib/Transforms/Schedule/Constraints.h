//===- Constraints.h - What must run before what ----------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SCHEDULE_CONSTRAINTS_H
#define EXG_TRANSFORMS_SCHEDULE_CONSTRAINTS_H

#include "Analysis/Allocations.h"
#include "Planning/Ordering.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::exg {

/// The orders that data, effects and `exg.after` impose on the ops of a
/// function.
class Constraints {
public:
  /// Whether checks and accesses to different variables keep their order.
  enum class State : uint8_t { Ordered, Free };

  /// `selfContained` holds the names of the functions that touch nothing but
  /// their arguments and their own buffers.
  Constraints(Operation *function, const BufferAliases &buffers,
              const TensorAliases &tensors, const SymbolTable &symbols,
              const DenseSet<StringAttr> &selfContained,
              State state = State::Ordered);

  /// Returns a step for each op of `block`, with its predecessors and ties.
  SmallVector<planning::OrderingProblem::Step, 0> getSteps(Block &block) const;

  bool isSelfContained() const;

private:
  /// Memory that no other resource overlaps: a root, or else `kWorld`.
  using Resource = unsigned;
  using Visitor = function_ref<void(Resource, bool isChanged)>;
  static constexpr Resource kWorld = UINT_MAX - 2, kConstant = UINT_MAX - 3;
  /// Listed beside a resource that whatever changes the world may change.
  static constexpr Resource kWithinWorld = UINT_MAX - 4;

  bool mayBeWrittenByCallee(OpOperand &operand) const;
  Resource classify(const BufferAliases::Root &root, unsigned position) const;
  void separateVariables();
  /// Visits what `op` itself uses, not the ops in its regions.
  void visitResources(Operation *op, Visitor visit) const;
  void visitCall(Operation *op, Visitor visit) const;
  void visitRoots(Value buffer, bool isChanged, Visitor visit) const;
  void visitBuffer(Value buffer, bool isChanged, Visitor visit) const;

  Operation *function;
  const BufferAliases &buffers;
  const TensorAliases &tensors;
  const SymbolTable &symbols;
  const DenseSet<StringAttr> &selfContained;
  State state;
  /// For each root.
  SmallVector<SmallVector<Resource, 1>> resources;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SCHEDULE_CONSTRAINTS_H
