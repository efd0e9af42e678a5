//===- Placement.h - Which kernels run in a lone block ----------*- C++ -*-===//
//
// Launches of one block can later be merged, with the loops and branches around
// them. That saves launches and waits, and gives up all but one multiprocessor.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_PLACEMENT_H
#define EXG_CODEGEN_GPU_PLACEMENT_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// Estimates the time that one block takes for `kernel`, in value form.
double estimateBlockCycles(KernelOp kernel);

/// Returns the kernels that are small, and those in loops that are quicker in
/// one block than launched kernel by kernel.
DenseSet<Operation *> findLoneBlockKernels(const Calls &calls);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_PLACEMENT_H
