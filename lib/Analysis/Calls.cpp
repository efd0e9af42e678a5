//===- Calls.cpp - Which graph calls which --------------------------------===//

#include "Analysis/Calls.h"

using namespace mlir;
using namespace mlir::exg;

FailureOr<Calls> Calls::analyze(ModuleOp module) {
  Calls calls;
  for (GraphOp graph : module.getOps<GraphOp>())
    calls.graphs[graph.getSymNameAttr()] = graph;

  // A depth-first search without recursion; an open graph is on the stack.
  enum class State { New, Open, Done };
  DenseMap<Operation *, State> states;
  SmallVector<std::pair<GraphOp, SmallVector<CallOp>>> stack;
  auto openIfNew = [&](GraphOp graph) {
    if (states[graph] != State::New)
      return;
    states[graph] = State::Open;
    SmallVector<CallOp> &pending =
        stack.emplace_back(graph, SmallVector<CallOp>()).second;
    graph.walk([&](CallOp call) { pending.push_back(call); });
    std::reverse(pending.begin(), pending.end());
  };

  for (GraphOp root : module.getOps<GraphOp>()) {
    openIfNew(root);
    while (!stack.empty()) {
      auto &[graph, pending] = stack.back();
      if (pending.empty()) {
        states[graph] = State::Done;
        calls.order.push_back(graph);
        stack.pop_back();
        continue;
      }
      CallOp call = pending.pop_back_val();
      GraphOp callee = calls.getCallee(call);
      if (!callee)
        return emitError(call.getLoc())
               << call.getCalleeAttr()
               << " is in a nested module; move it to the top level";
      if (states[callee] == State::Open)
        return emitError(call.getLoc())
               << "recursion is not supported: this call of "
               << call.getCalleeAttr()
               << " can be reached from that graph; write it as a loop";
      calls.callsOf[callee].push_back(call);
      openIfNew(callee);
    }
  }
  return calls;
}
