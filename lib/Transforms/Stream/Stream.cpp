//===- Stream.cpp - The Stream phase --------------------------------------===//
//
// A planner stops at the liveness bound, since it takes whole tensors as given.
// But a tensor that is made and used row by row never has to exist whole. This
// phase puts the kernels around such tensors into one loop, a *pipe*, and keeps
// of each tensor only a ring of rows.
//
// RowReads.h and Pipe.h analyse, PipeChoice.h decides, and PipeLoop.h rewrites.
// It assumes that the kernels have been scheduled.
//
//===----------------------------------------------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Stream/PipeLoop.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {
#define GEN_PASS_DEF_STREAMPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct Stream : exg::impl::StreamPassBase<Stream> {
  using Base::Base;

  void runOnOperation() override {
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      if (graph.isExternal())
        continue;
      for (TimedPipe &pipe :
           choosePipes(graph, std::min<uint64_t>(budget, kMaxBufferBytes)))
        replaceByLoop(std::move(pipe));
      eraseDeadOps(graph);
    }
  }
};
} // namespace
