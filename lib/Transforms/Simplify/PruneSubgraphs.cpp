//===- PruneSubgraphs.cpp - Dropping unused arguments and results ---------===//

#include "Transforms/Simplify/PruneSubgraphs.h"

#include "Analysis/Calls.h"
#include "Transforms/DeadOps.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

static void pruneResults(GraphOp graph, ArrayRef<CallOp> calls) {
  llvm::BitVector unused;
  for (unsigned position : llvm::seq(graph.getNumResults()))
    unused.push_back(llvm::all_of(calls, [&](CallOp call) {
      return call.getResult(position).use_empty();
    }));
  if (unused.none())
    return;
  IRRewriter rewriter(graph.getContext());
  for (CallOp call : calls) {
    call.removeResAttrsAttr();
    rewriter.eraseOpResults(call, unused);
  }
  graph.getBody()->getTerminator()->eraseOperands(unused);
  (void)graph.eraseResults(unused);
}

static void pruneArguments(GraphOp graph, ArrayRef<CallOp> calls) {
  llvm::BitVector unused;
  for (Value argument : graph.getArguments())
    unused.push_back(argument.use_empty());
  if (unused.none())
    return;
  for (CallOp call : calls) {
    call.removeArgAttrsAttr();
    for (int position = unused.find_last(); position >= 0;
         position = unused.find_prev(position))
      call.getArgumentsMutable().erase(position);
  }
  (void)graph.eraseArguments(unused);
}

LogicalResult exg::pruneSubgraphs(ModuleOp module) {
  // What a caller drops frees its callees' results; what a callee drops frees
  // its callers' arguments. The first pass replaces the calls.
  for (bool isCallersFirst : {true, false}) {
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls))
      return failure();
    SmallVector<GraphOp> order(calls->getCalleesFirst());
    if (isCallersFirst)
      std::reverse(order.begin(), order.end());
    for (GraphOp graph : order) {
      // A sizes graph has no calls.
      bool isSubgraph = graph.isPrivate() && !calls->getCallsOf(graph).empty();
      if (isSubgraph && isCallersFirst)
        pruneResults(graph, calls->getCallsOf(graph));
      eraseDeadOps(graph);
      if (isSubgraph && !isCallersFirst)
        pruneArguments(graph, calls->getCallsOf(graph));
    }
  }
  return success();
}
