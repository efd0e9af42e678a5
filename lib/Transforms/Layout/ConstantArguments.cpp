//===- ConstantArguments.cpp - Constants that pass through calls ----------===//

#include "Transforms/Layout/ConstantArguments.h"

#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::exg;

ConstantArguments::ConstantArguments(const Calls &calls) {
  for (GraphOp graph : llvm::reverse(calls.getCalleesFirst())) {
    SmallVector<CallOp> callers = calls.getCallsOf(graph);
    if (graph.isPublic() || callers.empty())
      continue;
    for (BlockArgument argument : graph.getArguments())
      if (llvm::all_of(callers, [&](CallOp call) {
            return isConstant(call.getArguments()[argument.getArgNumber()]);
          }))
        arguments.insert(argument);
  }
}

bool ConstantArguments::isConstant(Value tensor) const {
  while (Operation *op = tensor.getDefiningOp()) {
    OpOperand *source = getFoldableOperand(op);
    if (!source)
      return matchPattern(op, m_Constant());
    tensor = source->get();
  }
  return arguments.contains(tensor);
}

/// Repeats the owner of `source`, an argument of the callee, before `call`.
static Value cloneBeforeCall(OpOperand &source, CallOp call) {
  OpBuilder builder(call);
  Operation *op = source.getOwner();
  IRMapping mapping;
  // The other operands are constants, or an unread destination.
  for (Value operand : op->getOperands()) {
    if (operand == source.get())
      continue;
    if (matchPattern(operand, m_Constant()))
      builder.clone(*operand.getDefiningOp(), mapping);
    else
      mapping.map(operand,
                  buildEmpty(builder, op->getLoc(), operand.getType()));
  }
  // A body takes only constants from outside.
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    builder.clone(*use->get().getDefiningOp(), mapping);
  });
  unsigned position = cast<BlockArgument>(source.get()).getArgNumber();
  mapping.map(source.get(), call.getArguments()[position]);
  return builder.clone(*op, mapping)->getResult(0);
}

static void moveToCallers(GraphOp graph, ArrayRef<CallOp> callers,
                          const ConstantArguments &constants) {
  SmallVector<Operation *> moves;
  graph.walk([&](Operation *op) {
    if (getFoldableOperand(op) && constants.isConstant(op->getResult(0)))
      moves.push_back(op);
  });

  SetVector<Value> sources;
  for (Operation *op : moves) {
    OpOperand *source = getFoldableOperand(op);
    if (!isa<BlockArgument>(source->get()))
      continue;
    sources.insert(source->get());
    for (CallOp call : callers)
      call.getArgumentsMutable().append(cloneBeforeCall(*source, call));
    (void)graph.insertArgument(graph.getNumArguments(),
                               op->getResult(0).getType(), {}, op->getLoc());
    op->getResult(0).replaceAllUsesWith(graph.getArguments().back());
    op->erase();
  }

  for (Value source : sources) {
    if (!source.use_empty())
      continue;
    unsigned position = cast<BlockArgument>(source).getArgNumber();
    for (CallOp call : callers)
      call.getArgumentsMutable().erase(position);
    (void)graph.eraseArgument(position);
  }
}

void exg::moveRearrangementsToCallers(const Calls &calls) {
  // A graph's own arguments stay as analyzed until its turn comes.
  ConstantArguments constants(calls);
  for (GraphOp graph : calls.getCalleesFirst())
    moveToCallers(graph, calls.getCallsOf(graph), constants);
}
