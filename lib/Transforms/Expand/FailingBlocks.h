//===- FailingBlocks.h - Arms and loop bodies that cannot run ---*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_FAILINGBLOCKS_H
#define EXG_TRANSFORMS_EXPAND_FAILINGBLOCKS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Whether `op` lies in a loop of which data decides whether it has a trip.
bool isInLoopOverData(Operation *op);

/// Returns the message of `op`, with the numbers that are constants.
std::string describeFailure(AdmitOp op);

/// A condition that always fails counts only if an arm, or a loop over data,
/// comes to it. This leaves nothing else in its block, since later phases rely
/// on shapes that agree.
void emptyFailingBlocks(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_FAILINGBLOCKS_H
