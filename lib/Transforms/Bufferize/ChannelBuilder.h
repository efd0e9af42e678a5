//===- ChannelBuilder.h - Threading values through an op --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_CHANNELBUILDER_H
#define EXG_TRANSFORMS_BUFFERIZE_CHANNELBUILDER_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::exg {

/// Adds channels to a structured op for some values that its regions may
/// replace. Only the values that one does replace get a channel in the end.
class ChannelBuilder {
public:
  /// `initial` holds the values before `op`.
  ChannelBuilder(Operation *op, ValueRange initial)
      : op(op), initial(initial) {}

  /// Returns the values at the start of `region`, which is given a block if it
  /// has none. Regions must be entered and left in order.
  SmallVector<Value> enter(Region &region);
  void leave(Region &region, ValueRange values);

  /// Replaces the op, and returns the values after it.
  SmallVector<Value> finish(RewriterBase &rewriter);

private:
  Operation *op;
  SmallVector<Value> initial;
  /// For each region, the values at its start and at its end.
  SmallVector<SmallVector<Value>, 2> entered, left;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_CHANNELBUILDER_H
