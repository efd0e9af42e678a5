//===- ChannelsLast.h - The order of an image's dimensions ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_CHANNELSLAST_H
#define EXG_TRANSFORMS_LAYOUT_CHANNELSLAST_H

#include "Analysis/Convolution.h"
#include "Transforms/Layout/ScratchBudget.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Makes convolutions store their channels last, where their vectors lie, and
/// carries that order through the ops that follow.
void storeChannelsLast(GraphOp graph, ScratchBudget &budget);

/// A depthwise convolution has no panels. If its image has its channels last,
/// this gives the filter that order too.
void storeFilterChannelsLast(const Convolution &convolution,
                             ScratchBudget &budget);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CHANNELSLAST_H
