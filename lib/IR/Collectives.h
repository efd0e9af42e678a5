//===- Collectives.h - What the collective ops have in common ---*- C++ -*-===//

#ifndef EXG_IR_COLLECTIVES_H
#define EXG_IR_COLLECTIVES_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

inline bool isCollective(Operation *op) {
  return isa_and_present<PutOp, ScanRunsOp, SortRunsOp>(op);
}

/// Returns the tensors of which the collective `op` reads single elements. They
/// have one shape.
SmallVector<Value> getCollectedTensors(Operation *op);

/// Returns the collective op that gives the results of `kernel`, or null.
Operation *findCollective(KernelOp kernel);

/// Returns the input of which `kernel` changes only some elements, or null. The
/// kernel writes no others if its output is the same buffer.
OpOperand *findUpdatedInput(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_IR_COLLECTIVES_H
