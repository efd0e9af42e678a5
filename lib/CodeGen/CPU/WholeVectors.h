//===- WholeVectors.h - Loading and storing packs at once -------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_WHOLEVECTORS_H
#define EXG_CODEGEN_CPU_WHOLEVECTORS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Code in registers reads and builds a tensor element by element, since on
/// tensors it is not known which are neighbours. Where the lanes of a vector
/// turn out to be, this replaces their loads or stores by one.
void accessWholeVectors(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_WHOLEVECTORS_H
