//===- Calls.cpp - Which graph calls which --------------------------------===//

#include "Analysis/Calls.h"

#include "IR/Carries.h"
#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::exg;

StringAttr exg::getCalleeName(Operation *op) {
  if (auto call = dyn_cast<CallOp>(op))
    return call.getCalleeAttr().getAttr();
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCalleeAttr().getAttr();
  return nullptr;
}

bool exg::isMarkedWritten(Operation *function, unsigned position) {
  auto graph = dyn_cast_if_present<GraphOp>(function);
  return graph && position < graph.getNumArguments() &&
         (graph.getArgAttr(position, ExgDialect::kDonatedAttrName) ||
          graph.getArgAttr(position, ExgDialect::kModifiesAttrName) ||
          graph.getArgAttr(position, ExgDialect::kOutputAttrName));
}

FunctionOrder::FunctionOrder(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    if (isa<GraphOp, func::FuncOp>(function) && function.isExternal())
      calleesFirst.push_back(function);
  const CallGraph graph(module);
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    for (const CallGraphNode *node : *cycle) {
      Operation *op = node->isExternal()
                          ? nullptr
                          : node->getCallableRegion()->getParentOp();
      if (!isa_and_present<GraphOp, func::FuncOp>(op) ||
          op->getParentOp() != module)
        continue;
      calleesFirst.push_back(cast<FunctionOpInterface>(op));
      if (cycle.hasCycle())
        recursive.insert(op);
    }
  }
}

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
        if (!graph.isExternal())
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
  for (auto function : module.getOps<FunctionOpInterface>())
    if (!isa<GraphOp>(function))
      function.walk([&](CallOp call) {
        calls.callsOf[calls.getCallee(call)].push_back(call);
      });
  return calls;
}

DenseSet<Operation *> Calls::findRepeatedGraphs() const {
  DenseSet<Operation *> repeated;
  for (GraphOp graph : llvm::reverse(getCalleesFirst()))
    if (llvm::any_of(getCallsOf(graph), [&](CallOp call) {
          return isInLoop(call) ||
                 repeated.contains(call->getParentOfType<GraphOp>());
        }))
      repeated.insert(graph);
  return repeated;
}
