//===- Calls.h - Which graph calls which ------------------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_CALLS_H
#define EXG_ANALYSIS_CALLS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Returns the function that `op` calls, if it is an `exg.call` or `func.call`.
StringAttr getCalleeName(Operation *op);

/// Whether `function` is a graph that says it may write argument `position`.
bool isMarkedWritten(Operation *function, unsigned position);

/// The `exg.graph`s and `func.func`s of a module.
struct FunctionOrder {
  explicit FunctionOrder(ModuleOp module);

  /// Each comes after those that it calls, unless they call it too.
  SmallVector<FunctionOpInterface> calleesFirst;
  DenseSet<Operation *> recursive;
};

/// The calls of a module. They form no cycle, since a recursive program has no
/// static memory need.
class Calls {
public:
  /// Fails, with a diagnostic, on recursion.
  static FailureOr<Calls> analyze(ModuleOp module);

  /// Returns every graph that has a body, each after all that it calls.
  ArrayRef<GraphOp> getCalleesFirst() const { return order; }
  GraphOp getCallee(CallOp call) const {
    return graphs.lookup(call.getCalleeAttr().getAttr());
  }
  /// Returns the calls of `graph`, from any function, as they were when
  /// analyzed.
  SmallVector<CallOp> getCallsOf(GraphOp graph) const {
    return callsOf.lookup(graph);
  }

  /// Returns the graphs that a loop calls, directly or not.
  DenseSet<Operation *> findRepeatedGraphs() const;

private:
  DenseMap<StringAttr, GraphOp> graphs;
  DenseMap<Operation *, SmallVector<CallOp>> callsOf;
  SmallVector<GraphOp> order;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CALLS_H
