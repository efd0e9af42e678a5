//===- ConstantArguments.h - Constants that pass through calls --*- C++ -*-===//
//
// The layers of a network often are calls of one subgraph, each with weights of
// its own. Inside the subgraph they are arguments, yet every one of them can be
// packed at compile time.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_LAYOUT_CONSTANTARGUMENTS_H
#define EXG_TRANSFORMS_LAYOUT_CONSTANTARGUMENTS_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// Knows which tensors are a constant, or a rearrangement of one, in every
/// call.
class ConstantArguments {
public:
  explicit ConstantArguments(const Calls &calls);

  bool isConstant(Value tensor) const;

private:
  DenseSet<Value> arguments;
};

/// Moves each rearrangement of a constant argument to the callers, where it can
/// be folded, and removes the arguments that are then unused.
void moveRearrangementsToCallers(const Calls &calls);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CONSTANTARGUMENTS_H
