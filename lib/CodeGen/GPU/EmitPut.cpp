//===- EmitPut.cpp - Stores at places that are computed -------------------===//

#include "Analysis/Shapes.h"
#include "CodeGen/GPU/Emitters.h"

using namespace mlir;
using namespace mlir::exg;

static Extent countValues(const Collective<PutOp> &put) {
  return multiplyAll(put.space.exactExtents);
}

Grid exg::chooseGrid(const Collective<PutOp> &put) {
  return Grid::cover(countValues(put).ceilDiv(nvidia::kBlockThreads));
}

void exg::emitCollective(BlockBuilder &block, const Collective<PutOp> &put,
                         const KernelBindings &bindings) {
  auto dims = llvm::to_vector(llvm::seq(put.space.numParallelDims));
  auto putValue = [&](const Index &number, ValueRange) {
    Point point(dims.size()), place;
    block.delinearize(number, dims, put.space.exactExtents, point);
    Value isInside;
    for (auto [indices, extent] :
         llvm::zip_equal(put.op.getIndices(), findShape(put.op.getDest()))) {
      place.push_back(Index::of(put.read(block, bindings, indices, point)));
      isInside = block.buildBoth(
          isInside, block.buildIsBelow(place.back(), seeFromOutside(extent)));
    }
    Value value = put.read(block, bindings, put.op.getValues(), point);
    block.buildIf(isInside,
                  [&] { bindings.outputs.front().store(block, place, value); });
    return BlockBuilder::Values();
  };
  int64_t threads = block.grid.threads;
  block.buildLoop(block.block * threads + block.thread, countValues(put),
                  block.grid.blocks * threads, {}, putValue);
}
