//===- ChannelGroups.h - Norms over groups of channels ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_CHANNELGROUPS_H
#define EXG_TRANSFORMS_LAYOUT_CHANNELGROUPS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Makes the generics on an image whose channels are reshaped into groups work
/// on the image itself.
void ungroupChannels(GraphOp graph);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_CHANNELGROUPS_H
