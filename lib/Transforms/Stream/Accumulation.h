//===- Accumulation.h - A reduction that goes on from a tensor -*- C++ -*-===//

#ifndef EXG_TRANSFORMS_STREAM_ACCUMULATION_H
#define EXG_TRANSFORMS_STREAM_ACCUMULATION_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Replaces the uses of `kernel` by kernels for the start of its reduction, for
/// the reduction, and for what follows. Returns the second. It has the inputs
/// of `kernel`, and then the start.
KernelOp isolateReduction(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_STREAM_ACCUMULATION_H
