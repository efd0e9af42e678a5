//===- PackResults.h - Results whose shapes depend on data ------*- C++ -*-===//
//
// The caller provides an output before the call, so its size must be known on
// entry. Such a result therefore becomes two: a flat tensor of its capacity,
// which starts with its elements, and its shape.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_EXPAND_PACKRESULTS_H
#define EXG_TRANSFORMS_EXPAND_PACKRESULTS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

void packResults(GraphOp entry);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_PACKRESULTS_H
