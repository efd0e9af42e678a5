//===- ChannelShapes.h - Which channels keep one shape ----------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_CHANNELSHAPES_H
#define EXG_TRANSFORMS_BUFFERIZE_CHANNELSHAPES_H

#include "Analysis/Extent.h"
#include "Analysis/Structure.h"

namespace mlir::exg {

/// Returns for each of the `channels` of `op` the one shape that it is proved
/// to have, if a buffer of that shape can be made ahead of `op`. The sources
/// have buffers by now, and the arguments of blocks `placeholders`.
SmallVector<std::optional<Extents>>
findChannelShapes(Operation *op, ArrayRef<Channel> channels,
                  const DenseMap<Value, Value> &placeholders,
                  function_ref<Value(Value)> bufferOf);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_CHANNELSHAPES_H
