//===- EmitTransposition.cpp - Turning tiles in shared memory -------------===//

#include "CodeGen/GPU/Emitters.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Emits one tile.
class TranspositionEmitter {
public:
  TranspositionEmitter(BlockBuilder &block, const KernelSpace &space,
                       const Transposition &transposition, const Index &number);

  void emit(const KernelBindings &bindings);

private:
  /// Visits each element of the tile that lies inside the space, with its place
  /// in both. Neighbouring threads get neighbours in `order`.
  void forEachElement(ArrayRef<unsigned> order,
                      function_ref<void(const Point &, const Point &)> visit);
  Index locateShared(const Point &inTile, ArrayRef<unsigned> order);

  BlockBuilder &block;
  const KernelSpace &space;
  const Transposition &transposition;
  Point corner;
};
} // namespace

TranspositionEmitter::TranspositionEmitter(BlockBuilder &block,
                                           const KernelSpace &space,
                                           const Transposition &transposition,
                                           const Index &number)
    : block(block), space(space), transposition(transposition),
      corner(space.extents.size()) {
  Extents counts;
  for (auto [extent, size] :
       llvm::zip_equal(space.exactExtents, transposition.tile))
    counts.push_back(extent.ceilDiv(size));
  block.delinearize(number, transposition.order, counts, corner);
  for (auto [index, size] : llvm::zip_equal(corner, transposition.tile))
    index = index * size;
}

void TranspositionEmitter::forEachElement(
    ArrayRef<unsigned> order,
    function_ref<void(const Point &, const Point &)> visit) {
  block.forEachInBlock(
      llvm::product_of(transposition.tile), [&](const Index &element) {
        Point inTile(corner.size()), inSpace;
        block.delinearize(element, order, toExtents(transposition.tile),
                          inTile);
        Value isInside;
        for (auto [start, offset, extent] :
             llvm::zip_equal(corner, inTile, space.exactExtents)) {
          inSpace.push_back(start + offset);
          isInside = block.buildBoth(
              isInside, block.buildIsBelow(inSpace.back(), extent));
        }
        block.buildIf(isInside, [&] { visit(inTile, inSpace); });
      });
}

/// A gap after each round of the banks spreads a column over all of them.
Index TranspositionEmitter::locateShared(const Point &inTile,
                                         ArrayRef<unsigned> order) {
  Index flat;
  for (unsigned dim : order)
    flat = flat * transposition.tile[dim] + inTile[dim];
  return flat + block.divide(flat, nvidia::kWarpSize).first;
}

void TranspositionEmitter::emit(const KernelBindings &bindings) {
  int64_t elements = llvm::product_of(transposition.tile), usedBytes = 0;
  int64_t length = llvm::alignTo(elements + elements / nvidia::kWarpSize,
                                 nvidia::kVectorBytes);
  SmallVector<FlatBuffer, 1> shared;
  for (const Transposition::Input &input : transposition.inputs) {
    Value memory = block.viewShared(usedBytes, length,
                                    getElementTypeOrSelf(input.access.tensor));
    usedBytes += getByteSize(memory.getType());
    shared.emplace_back(block.builder, memory, nvidia::kVectorBytes);
    forEachElement(input.order, [&](const Point &inTile, const Point &point) {
      Value element = ElementEmitter(block, bindings, point)
                          .emit(input.access.tensor, input.access.map);
      shared.back().store(block, locateShared(inTile, input.order), element);
    });
  }
  block.barrier();
  forEachElement(transposition.order, [&](const Point &inTile,
                                          const Point &point) {
    ElementEmitter emitter(block, bindings, point);
    for (auto [input, buffer] : llvm::zip_equal(transposition.inputs, shared))
      emitter.define(input.access.tensor, input.access.map,
                     buffer.load(block, locateShared(inTile, input.order)));
    emitter.storeResults(space.resultAccess);
  });
}

void exg::emitTransposition(BlockBuilder &block, const KernelSpace &space,
                            const Transposition &transposition,
                            const KernelBindings &bindings) {
  block.forEachTile(transposition.countTiles(space), [&](const Index &tile) {
    TranspositionEmitter(block, space, transposition, tile).emit(bindings);
  });
}
