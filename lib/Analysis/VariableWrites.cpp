//===- VariableWrites.cpp - Where variables may change --------------------===//
//
// A first round, callers first, follows each variable through aliases and into
// the arguments of callees, and notes the ops that write it. A second, callees
// first, counts those writes at each call.
//
//===----------------------------------------------------------------------===//

#include "Analysis/VariableWrites.h"

#include "Analysis/BufferAliases.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

static bool mayWrite(OpOperand &use, const Calls &calls) {
  Operation *op = use.getOwner();
  if (auto call = dyn_cast<CallOp>(op))
    return isMarkedWritten(calls.getCallee(call), use.getOperandNumber());
  return !isa<MemoryEffectOpInterface>(op) ||
         hasEffect<MemoryEffects::Write>(op, use.get());
}

void VariableWrites::noteWrite(Operation *op, const Names &variables) {
  for (; !isa<ModuleOp>(op); op = op->getParentOp())
    written[op].insert_range(variables);
}

VariableWrites::VariableWrites(ModuleOp module, const Calls &calls) {
  // The variables that a global or an argument stands for.
  DenseMap<Value, Names> sources;
  SymbolTable symbols(module);
  module.walk([&](memref::GetGlobalOp op) {
    if (!symbols.lookup<memref::GlobalOp>(op.getName()).getConstant())
      sources[op].insert(op.getNameAttr().getAttr());
  });
  if (sources.empty())
    return;

  auto visit = [&](OpOperand &use, const Names &variables) {
    Operation *op = use.getOwner();
    auto call = dyn_cast<CallOp>(op);
    if (call && !calls.getCallee(call).isExternal()) {
      sources[calls.getCallee(call).getArgument(use.getOperandNumber())]
          .insert_range(variables);
    } else if (mayWrite(use, calls)) {
      if (!written.contains(op))
        writers.push_back(op);
      noteWrite(op, variables);
    }
  };
  for (GraphOp graph : llvm::reverse(calls.getCalleesFirst())) {
    BufferAliases aliases(graph);
    for (auto [position, root] : llvm::enumerate(aliases.getRoots())) {
      Names variables = sources.lookup(root.value);
      if (variables.empty())
        continue;
      for (Operation *op : root.accesses)
        for (OpOperand &use : op->getOpOperands())
          if (llvm::is_contained(aliases.getRootsOf(use.get()), position))
            visit(use, variables);
    }
  }
  for (GraphOp graph : calls.getCalleesFirst())
    if (Names variables = getWrittenBy(graph); !variables.empty())
      for (CallOp call : calls.getCallsOf(graph))
        noteWrite(call, variables);
}
