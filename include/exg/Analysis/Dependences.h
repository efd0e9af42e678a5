//===- Dependences.h - Which values depend on which -------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_DEPENDENCES_H
#define EXG_ANALYSIS_DEPENDENCES_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::exg {

/// The dependences between the values of a graph, or of any other function
/// whose control flow is structured.
///
/// A result depends on the operands of its op and on what its regions capture.
/// Ops with `RegionBranchOpInterface` are looked into: there each result and
/// region argument depends on the values forwarded to it and on the op's other
/// operands, and each result also on a loop's condition. Dependences through
/// variables or memory are not followed.
///
/// Construction and each query take time linear in the graph, and no recursion
/// beyond the nesting of regions. Lists are in the order of the text.
class Dependences {
public:
  explicit Dependences(FunctionOpInterface graph);

  /// Returns `from` and all that depends on it. The walk includes a value of
  /// `stops`, but does not go on from it.
  SmallVector<Value> walkForward(ValueRange from, ValueRange stops = {}) const;
  /// Returns `from` and all that it depends on, likewise.
  SmallVector<Value> walkBackward(ValueRange from, ValueRange stops = {}) const;

  /// Whether a chain leads from `earlier` to `later`. Each value depends on
  /// itself.
  bool dependsOn(Value later, Value earlier) const;
  /// Returns a chain with the fewest values, both ends included, or nothing.
  SmallVector<Value> findShortestChain(Value from, Value to) const;
  /// Returns the values on all chains from one of `from` to one of `to`.
  SmallVector<Value> getValuesBetween(ValueRange from, ValueRange to) const;
  /// Returns the arguments of the graph that one of `values` depends on.
  SmallVector<Value> getInputsOf(ValueRange values) const;
  /// Returns the values that the graph returns and that depend on one of
  /// `values`.
  SmallVector<Value> getOutputsOf(ValueRange values) const;

  /// Gives the chains between two values one at a time, since there may be
  /// exponentially many. They do not follow a loop from one trip to the next.
  class Chains {
  public:
    Chains(const Dependences &dependences, Value from, Value to);

    /// Moves to the next chain, or to the first. Returns false after the last.
    bool advance();
    SmallVector<Value> get() const;

  private:
    const Dependences &dependences;
    std::optional<unsigned> goal;
    llvm::BitVector reachesGoal;
    /// The nodes of the chain, each with the number of its edges tried.
    SmallVector<std::pair<unsigned, unsigned>> path;
    bool hasStarted = false;
  };

private:
  /// A value, or a junction that joins the operands of an op to its results
  /// with few edges. Nodes are numbered so that only a back edge of a loop
  /// leads to a lower number.
  struct Node {
    Value value;
    SmallVector<unsigned, 2> successors, predecessors;
  };
  using Edges = SmallVector<unsigned, 2> Node::*;

  unsigned addNode(Value value = nullptr);
  void addEdge(unsigned from, unsigned to);
  void addEdge(Value from, unsigned to);
  void addRegion(Region &region);
  void addOp(Operation *op);
  void addBranch(Operation *op);

  llvm::BitVector select(ValueRange values) const;
  llvm::BitVector reach(ValueRange from, Edges edges,
                        ValueRange stops = {}) const;
  SmallVector<Value> getValues(const llvm::BitVector &selected) const;

  std::vector<Node> nodes;
  DenseMap<Value, unsigned> ids;
  SmallVector<Value> inputs, outputs;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_DEPENDENCES_H
