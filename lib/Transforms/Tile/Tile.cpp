//===- Tile.cpp - The Tile phase ------------------------------------------===//
//
// A kernel has at most one reduction, so a softmax is several kernels, and
// attention stores all its scores between them. This phase puts such a *chain*
// into a loop, each trip of which takes a *tile* through all the kernels:
//
//   %s = kernel(%q, %k) : 2048x2048       for %i = 0 to 2048 step 64 {
//   %m = kernel(%s)     : 2048x1            %s = kernel(%q[%i], %k) : 64x2048
//   %e = kernel(%s, %m) : 2048x2048   =>    ...
//   %y = kernel(%e, %v) : 2048x64           %y[%i] = kernel(%e, %v) : 64x64
//                                         }
//
// The tensors in between now stay in the cache, and later phases plan them like
// any other. The tiles run in turn, and the threads share each kernel as
// before.
//
// Cut.h analyses an op, Chain.h and Stretches.h decide, and TileLoops.h
// rewrites. Along an open dimension, each call computes the size of its tiles.
// For chains with windows, whose tiles overlap, Rows.h, Bands.h and BandLoops.h
// do the same.
//
//===----------------------------------------------------------------------===//

#include "IR/Sizes.h"
#include "Target/Target.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Tile/BandLoops.h"
#include "Transforms/Tile/TileLoops.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {
#define GEN_PASS_DEF_TILEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Walks backward, so that a chain is found from its last kernel. The walk then
/// meets the tiles themselves, and cuts those again that are still large.
static void tileBlock(Block &block, TileSize size) {
  if (block.empty())
    return;
  for (Operation *op = &block.back(); op; op = op->getPrevNode()) {
    auto kernel = dyn_cast<KernelOp>(op);
    if (!kernel) {
      for (Region &region : op->getRegions())
        for (Block &nested : region)
          tileBlock(nested, size);
    } else if (std::optional<BandedChain> banded =
                   BandedChain::find(kernel, size)) {
      op = op->getNextNode();
      replaceByLoops(*banded);
    } else if (std::optional<Chain> chain = Chain::find(kernel, size)) {
      op = op->getNextNode();
      replaceByLoops(*chain, Stretches::plan(*chain));
    }
  }
}

namespace {
struct Tile : exg::impl::TilePassBase<Tile> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    int64_t most = std::clamp<uint64_t>(maxTileBytes, 1, kMaxBufferBytes);
    int64_t wanted = TargetDescription::of(module).chooseTileBytes(tileBytes);
    TileSize size{std::min(wanted, most), most};
    for (GraphOp graph : module.getOps<GraphOp>()) {
      for (Block &block : graph.getBodyRegion())
        tileBlock(block, size);
      eraseDeadOps(graph);
    }
  }
};
} // namespace
