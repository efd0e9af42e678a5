//===- EmitItems.cpp - Elementwise kernels and reductions -----------------===//
//
// The threads that share an item each reduce some of its steps. They combine
// their parts by shuffles within a warp, then through shared memory, and the
// first of them applies the ops that follow and stores. If several blocks share
// an item, it stores their part instead, and a second launch goes on from
// there.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sums.h"
#include "CodeGen/GPU/Emitters.h"
#include "CodeGen/GPU/Machine.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

using Values = BlockBuilder::Values;

namespace {
class ItemEmitter {
public:
  ItemEmitter(BlockBuilder &block, const KernelSpace &space,
              const ItemMapping &mapping, const KernelBindings &bindings,
              const Parts *blockParts)
      : block(block), lanes(block.withLanes(mapping.lanes)), space(space),
        reduction(space.reduction), mapping(mapping), bindings(bindings),
        blockParts(blockParts) {}

  void emit();

private:
  void place(LaneBuilder &builder, const Index &group, unsigned beginDim,
             unsigned endDim, Point &point);
  Value widen(LaneBuilder &builder, Value value) {
    return builder.lanes > 1 ? builder.broadcast(value) : value;
  }
  Value combine(Value a, Value b);
  Values emitSteps(LaneBuilder &builder, Point point, const Index &first,
                   ValueRange start);
  Value emitWarpSum(const Point &point, const Index &sharer);
  void emitItem(const Index &number, Value isInBlock, const Index &sharer);
  void emitOwnItem(const Point &point);
  void emitSharedItem(const Point &point, const Index &sharer, Value isReal);

  BlockBuilder &block;
  LaneBuilder lanes;
  const KernelSpace &space;
  linalg::GenericOp reduction;
  const ItemMapping &mapping;
  const KernelBindings &bindings;
  const Parts *blockParts;
  /// Which of the blocks that share its items this one is.
  Index part;
};
} // namespace

/// Sets dimensions of `point` to those of the vector with the number `group`.
void ItemEmitter::place(LaneBuilder &builder, const Index &group,
                        unsigned beginDim, unsigned endDim, Point &point) {
  SmallVector<unsigned> dims;
  for (unsigned dim : llvm::seq(beginDim, endDim))
    if (space.extents[dim] != 1)
      dims.push_back(dim);
  builder.delinearize(builder.getLanesOf(group), dims, space.exactExtents,
                      point);
}

Value ItemEmitter::combine(Value a, Value b) {
  return vector::makeArithReduction(
      block.builder, block.loc,
      *linalg::getCombinerOpKind(findAssociativeCombiner(reduction)), a, b);
}

/// Emits this thread's steps of the reduction.
Values ItemEmitter::emitSteps(LaneBuilder &builder, Point point,
                              const Index &first, ValueRange start) {
  auto widenAll = [&](ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return widen(builder, value); });
  };
  return block.buildLoop(
      part * mapping.sharers + first, mapping.exactSteps,
      mapping.parts * mapping.sharers, widenAll(start),
      [&](const Index &step, ValueRange sums) -> Values {
        if (blockParts && mapping.parts == 1)
          return {combine(sums.front(),
                          blockParts->buffer.load(
                              block, Parts::locate(step, space, point)))};
        LaneBuilder steps = block.withLanes(mapping.stepLanes);
        place(steps, step, space.numParallelDims, space.extents.size(), point);
        return widenAll(ElementEmitter(builder, bindings, point)
                            .emitBody(reduction, space.reductionAccess, sums));
      });
}

void ItemEmitter::emitOwnItem(const Point &point) {
  ElementEmitter elements(lanes, bindings, point);
  if (reduction) {
    Values inits =
        llvm::map_to_vector(reduction.getDpsInits(), [&](Value init) {
          return elements.emit(init, space.reductionAccess);
        });
    elements.define(reduction, space.reductionAccess,
                    emitSteps(lanes, point, 0, inits));
  }
  elements.storeResults(space.resultAccess);
}

/// Returns the steps of an item that the sharers in this warp take, combined.
Value ItemEmitter::emitWarpSum(const Point &point, const Index &sharer) {
  Operation *combiner = findAssociativeCombiner(reduction);
  Value neutral =
      block.create<arith::ConstantOp>(*arith::getNeutralElement(combiner));
  LaneBuilder terms = block.withLanes(mapping.lanes * mapping.stepLanes);
  Value sum = emitSteps(terms, point, sharer, neutral).front();
  if (mapping.stepLanes > 1) {
    Value all = std::exchange(sum, block.create<vector::ExtractOp>(sum, 0));
    for (int64_t lane : llvm::seq<int64_t>(1, mapping.stepLanes))
      sum = combine(sum, block.create<vector::ExtractOp>(all, lane));
  }
  int64_t span = std::min(kWarpSize, mapping.sharers * mapping.sharerStride);
  for (int64_t distance = mapping.sharerStride; distance < span; distance *= 2)
    sum = combine(sum, block.exchange(sum, distance));
  return sum;
}

void ItemEmitter::emitSharedItem(const Point &point, const Index &sharer,
                                 Value isReal) {
  Value sum = emitWarpSum(point, sharer);
  int64_t distance = std::max(kWarpSize, mapping.sharerStride);
  int64_t span = mapping.sharers * mapping.sharerStride;
  std::optional<FlatBuffer> warpSums;
  if (span > distance) {
    warpSums.emplace(block.builder,
                     block.viewShared(0, mapping.grid.threads * mapping.lanes,
                                      getElementTypeOrSelf(sum)),
                     kVectorBytes);
    warpSums->store(lanes, lanes.getLanesOf(block.thread), sum);
    block.barrier();
  }

  block.buildIf(block.buildBoth(isReal, block.buildIsBelow(sharer, 1)), [&] {
    for (int64_t other = distance; other < span; other += distance)
      sum = combine(
          sum, warpSums->load(lanes, lanes.getLanesOf(block.thread + other)));
    if (mapping.parts > 1)
      return blockParts->buffer.store(lanes, Parts::locate(part, space, point),
                                      sum);
    ElementEmitter elements(lanes, bindings, point);
    Value init =
        elements.emit(reduction.getDpsInits()[0], space.reductionAccess);
    elements.define(reduction, space.reductionAccess,
                    combine(widen(lanes, init), sum));
    elements.storeResults(space.resultAccess);
  });
  // The next pass overwrites those.
  if (warpSums && (mapping.itemsPerBlock > mapping.getItemsPerPass() ||
                   !mapping.exactItems.getConstant()))
    block.barrier();
}

/// Threads without an item repeat the last, to take part in shuffles.
void ItemEmitter::emitItem(const Index &number, Value isInBlock,
                           const Index &sharer) {
  BlockBuilder::Clamped item = block.clamp(number, mapping.exactItems);
  Value isReal = block.buildBoth(isInBlock, item.isInside);
  Point point(space.extents.size());
  place(lanes, item.index, 0, space.numParallelDims, point);
  if (mapping.sharers > 1 || mapping.stepLanes > 1 || blockParts)
    emitSharedItem(point, sharer, isReal);
  else
    block.buildIf(isReal, [&] { emitOwnItem(point); });
}

void ItemEmitter::emit() {
  if (mapping.items == 0)
    return;
  auto [above, near] = block.divide(block.thread, mapping.sharerStride);
  auto [far, sharer] = block.divide(above, mapping.sharers);
  Index inPass = far * mapping.sharerStride + near;
  int64_t perPass = mapping.getItemsPerPass();
  int64_t blocks = mapping.grid.blocks / mapping.parts;
  Index number;
  std::tie(part, number) = block.divide(block.block, blocks);

  if (!mapping.exactItems.getConstant()) {
    block.buildLoop(number * perPass, mapping.exactItems, blocks * perPass, {},
                    [&, sharer = sharer](const Index &first, ValueRange) {
                      emitItem(first + inPass, nullptr, sharer);
                      return Values();
                    });
    return;
  }
  block.buildLoop(llvm::divideCeil(mapping.itemsPerBlock, perPass),
                  [&, sharer = sharer](const Index &pass) {
                    BlockBuilder::Clamped inBlock = block.clamp(
                        pass * perPass + inPass, mapping.itemsPerBlock);
                    emitItem(number * mapping.itemsPerBlock + inBlock.index,
                             inBlock.isInside, sharer);
                  });
}

void exg::emitItems(BlockBuilder &block, const KernelSpace &space,
                    const ItemMapping &mapping, const KernelBindings &bindings,
                    const Parts *parts) {
  ItemEmitter(block, space, mapping, bindings, parts).emit();
}
