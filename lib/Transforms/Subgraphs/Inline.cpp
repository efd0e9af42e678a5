//===- Inline.cpp - Inlining by a cost rule -------------------------------===//

#include "Analysis/Calls.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_INLINEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static uint64_t countOps(GraphOp graph) {
  uint64_t count = 0;
  graph.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    count += !op->hasTrait<OpTrait::IsTerminator>() &&
             !op->hasTrait<OpTrait::ConstantLike>();
    return isa_and_present<ExgDialect>(op->getDialect()) ? WalkResult::advance()
                                                         : WalkResult::skip();
  });
  return count;
}

/// Returns how many more ops the module has once all `numCalls` are inlined.
static uint64_t getGrowth(GraphOp graph, uint64_t numCalls) {
  uint64_t newCopies = graph.isPublic() ? numCalls : numCalls - 1;
  return llvm::SaturatingMultiply(newCopies, countOps(graph));
}

static void inlineCalls(GraphOp graph, ArrayRef<CallOp> calls) {
  InlinerInterface interface(graph.getContext());
  InlinerConfig config;
  bool isStillCalled = false;
  for (CallOp call : calls) {
    // It fails, and changes nothing, if the graph or one of its ops objects.
    if (succeeded(inlineCall(interface, config.getCloneCallback(), call, graph,
                             &graph.getBodyRegion())))
      call.erase();
    else
      isStillCalled = true;
  }
  if (graph.isPrivate() && !isStillCalled)
    graph.erase();
}

namespace {
struct Inline : exg::impl::InlinePassBase<Inline> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls))
      return signalPassFailure();
    // A call is cloned only with its caller, after the callee has had its turn.
    for (GraphOp graph : calls->getCalleesFirst()) {
      SmallVector<CallOp> callers = calls->getCallsOf(graph);
      if (!callers.empty() && getGrowth(graph, callers.size()) <= maxGrowth)
        inlineCalls(graph, callers);
    }
  }
};
} // namespace
