//===- OpenCalls.cpp - Inlining the subgraphs that have open shapes -------===//
//
// An extent is an expression of the entry point's open dimensions, and each
// call of a subgraph may give it another. Inlined, the subgraph needs no
// description of how its shapes relate, and no frame of open size. Its kernels
// are still compiled only once.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Appends.h"
#include "Analysis/Calls.h"
#include "Analysis/Structure.h"
#include "Conversion/Import/Steps.h"
#include "IR/Limits.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::exg;

static bool hasOpenShapes(GraphOp graph) {
  return llvm::any_of(graph.getArgumentTypes(), isDynamic) ||
         llvm::any_of(graph.getResultTypes(), isDynamic) ||
         graph
             .walk([](Operation *op) {
               return WalkResult(
                   failure(isa<AdmitOp, CapacityOp, ExtentOp>(op) ||
                           llvm::any_of(op->getResultTypes(), isDynamic)));
             })
             .wasInterrupted();
}

namespace {
struct BodySize {
  int64_t ops = 0, depth = 0;
};
} // namespace

static BodySize measure(GraphOp graph) {
  BodySize size;
  graph.getBody()->walk([&](Operation *op) {
    ++size.ops;
    size.depth = std::max(size.depth, getRegionDepth(op));
  });
  return size;
}

static void inlineCall(CallOp call, GraphOp callee) {
  IRRewriter rewriter(call);
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getArguments());
  for (Operation &op : callee.getBody()->without_terminator())
    rewriter.clone(op, mapping);
  rewriter.replaceOp(call,
                     llvm::map_to_vector(
                         callee.getBody()->getTerminator()->getOperands(),
                         [&](Value result) { return mapping.lookup(result); }));
}

/// Returns the call whose result, of open shape, a loop passes to its next
/// trip.
static CallOp findCarriedCall(Operation *loop) {
  for (const Channel &channel : getChannels(loop))
    for (OpOperand *source : channel.sources)
      if (auto call = skipTensorCasts(source->get()).getDefiningOp<CallOp>();
          call && isDynamic(source->get().getType()) && loop->isAncestor(call))
        return call;
  return nullptr;
}

void exg::inlineCarriedCalls(ModuleOp module) {
  SymbolTable symbols(module);
  int64_t added = 0;
  module.walk([&](Operation *op) {
    if (!isa<ForOp, WhileOp>(op))
      return;
    while (CallOp call = findCarriedCall(op)) {
      auto callee = symbols.lookup<GraphOp>(call.getCallee());
      if (callee.isExternal() || callee.getNoInline())
        return;
      auto [size, depth] = measure(callee);
      added += size;
      if (added > kMaxSpecializedOps ||
          getRegionDepth(call) + depth > kMaxRegionDepth)
        return;
      inlineCall(call, callee);
    }
  });
}

LogicalResult exg::inlineOpenCalls(ModuleOp module) {
  FailureOr<Calls> calls = Calls::analyze(module);
  if (failed(calls))
    return failure();
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isExternal() && hasOpenShapes(graph))
      return emitError(graph.getLoc())
             << "'" << graph.getName()
             << "' has no body, so its shapes must be static";

  int64_t added = 0;
  // A call is cloned only with its caller, after the callee has had its turn.
  for (GraphOp graph : calls->getCalleesFirst()) {
    SmallVector<CallOp> callers = calls->getCallsOf(graph);
    if (callers.empty() || !hasOpenShapes(graph))
      continue;
    auto [size, depth] = measure(graph);
    added += size * (callers.size() - 1);
    for (CallOp call : callers) {
      if (added > kMaxSpecializedOps ||
          getRegionDepth(call) + depth > kMaxRegionDepth)
        return emitError(call.getLoc())
               << "a copy of each function with open shapes for each of its "
                  "calls takes more than "
               << kMaxSpecializedOps << " ops, or nests more than "
               << kMaxRegionDepth
               << " regions; fix the shapes, or call it in a loop";
      inlineCall(call, graph);
    }
    if (graph.isPrivate())
      graph.erase();
  }
  return success();
}
