//===- ChannelBuilder.h - Threading values through an op --------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_CHANNELBUILDER_H
#define EXG_TRANSFORMS_CHANNELBUILDER_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::exg {

/// Adds channels to an op that has some already, for values that its regions
/// may replace. Only the values that one does replace get a channel in the end.
/// Regions of several blocks must be in the normal form of Blocks.h.
class ChannelBuilder {
public:
  /// `initial` holds the values before `op`. A missing `else` is added.
  ChannelBuilder(Operation *op, ValueRange initial);

  /// Returns the values at the start of `block`. Blocks are entered and left in
  /// order.
  SmallVector<Value> enter(Block &block);
  void leave(Block &block, ValueRange values);

  /// Replaces the op, and returns the values after it.
  SmallVector<Value> finish(RewriterBase &rewriter);
  Operation *getOp() const { return op; }

private:
  llvm::BitVector findChanged();
  void drop(unsigned position, unsigned numKept);

  Operation *op;
  SmallVector<Value> initial;
  /// Whether the regions get the values as arguments.
  bool isLoop;
  /// The values at the end of each block that jumps.
  DenseMap<Block *, SmallVector<Value>> passed;
  /// The terminators that leave a region.
  SmallVector<Operation *, 2> exits;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_CHANNELBUILDER_H
