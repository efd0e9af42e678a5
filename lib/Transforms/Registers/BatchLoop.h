//===- BatchLoop.h - Putting a batch into the lanes -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_REGISTERS_BATCHLOOP_H
#define EXG_TRANSFORMS_REGISTERS_BATCHLOOP_H

#include "Transforms/Registers/Batch.h"

namespace mlir::exg {

/// Replaces the members of `batch` by a loop that runs them for `width` systems
/// a trip, with the batch as the last dimension of each tensor. The last trip
/// may repeat some systems. If `width` is the whole batch, there is no loop.
void runInLanes(const Batch &batch, int64_t width);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_BATCHLOOP_H
