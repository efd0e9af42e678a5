//===- Lengths.h - Variables that grow --------------------------*- C++ -*-===//
//
// A variable that grows has the size of its bound, and only its start is in
// use. Another variable, which `exg.lengths` marks, says how much that is.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_LENGTHS_H
#define EXG_IR_LENGTHS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Verifies the value of `exg.lengths`.
LogicalResult verifyLengths(Operation *op, Attribute value);

} // namespace mlir::exg

#endif // EXG_IR_LENGTHS_H
