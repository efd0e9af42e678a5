//===- BlockBuilder.h - Building the code of a thread block -----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_BLOCKBUILDER_H
#define EXG_CODEGEN_GPU_BLOCKBUILDER_H

#include "CodeGen/Elements/Index.h"
#include "CodeGen/GPU/Grid.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::exg {

/// Builds a `gpu.launch`, and scalars in its body. All its shared memory is
/// dynamic, so that launches that are merged later can take turns with it.
class BlockBuilder : public LaneBuilder {
public:
  using Values = SmallVector<Value>;

  /// An index cut to a range, and whether it was inside. Null means always.
  struct Clamped {
    Index index;
    Value isInside;
  };

  /// Moves `builder` into the new launch. That has at most `usedBlocks`, unless
  /// this is null.
  BlockBuilder(OpBuilder &builder, Location loc, const Grid &grid,
               Value usedBlocks);

  LaneBuilder withLanes(int64_t count) const { return {builder, loc, count}; }

  /// Returns the shared memory from `offset` on, as a buffer.
  Value viewShared(int64_t offset, ArrayRef<int64_t> shape, Type element);
  void barrier() { create<gpu::BarrierOp>(); }
  /// Returns `value` of the thread whose number differs in the bit `distance`,
  /// which is less than a warp.
  Value exchange(Value value, int64_t distance);
  /// Returns the scalar `value` of the thread in that `lane` of the warp.
  Value readLane(Value value, Value lane);

  /// `index` is not negative.
  Clamped clamp(const Index &index, const Extent &extent);
  Value buildIsBelow(const Index &index, const Extent &extent);
  Value buildBoth(Value first, Value second);
  void buildIf(Value condition, function_ref<void()> body);

  using LoopBody = function_ref<Values(const Index &, ValueRange carried)>;
  /// Builds a loop over `first`, `first + step`, ... below `end`. `first` is
  /// below `step`.
  Values buildLoop(const Index &first, const Extent &end, int64_t step,
                   ValueRange carried, LoopBody body);
  void buildLoop(int64_t count, function_ref<void(const Index &)> body);

  /// Shares `count` tiles among the blocks. If they use shared memory, a
  /// barrier keeps each from the next.
  void forEachTile(const Extent &count, function_ref<void(const Index &)> body);
  /// Shares `count` steps among the threads of the block.
  void forEachInBlock(int64_t count, function_ref<void(const Index &)> body);

  Grid grid;
  Index block, thread;

private:
  Value shuffle(Value value, gpu::ShuffleMode mode, Value operand);

  gpu::LaunchOp launch;
  int64_t sharedBytes = 0;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_BLOCKBUILDER_H
