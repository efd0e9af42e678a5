//===- InPlace.cpp - Deciding which updates happen in place ---------------===//

#include "Transforms/Bufferize/InPlace.h"

#include "Analysis/TensorAliases.h"
#include "IR/Locations.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

/// For each variable, the ops of a graph that may write it, calls included.
using Writers = llvm::MapVector<Attribute, SmallVector<Operation *>>;

namespace {
class GraphDecider {
public:
  GraphDecider(GraphOp graph, const Writers &writers,
               InPlaceDecisions &decisions)
      : aliases(graph), writers(writers), decisions(decisions) {}

  /// Must see the ops in program order.
  void decide(Operation *op);

private:
  void decideRead(ReadOp read);
  void decideDestination(OpOperand &operand);
  /// Returns why the buffer of `operand` must keep its contents, if it must.
  std::optional<std::string> findObstacle(OpOperand &operand) const;

  TensorAliases aliases;
  const Writers &writers;
  InPlaceDecisions &decisions;
};
} // namespace

static std::string describe(Operation *op) {
  return ("'" + op->getName().getStringRef() + "' at " +
          describeLocation(op->getLoc()))
      .str();
}

std::optional<std::string>
GraphDecider::findObstacle(OpOperand &operand) const {
  Value origin = aliases.getOrigin(operand.get());
  Operation *producer = origin.getDefiningOp();
  if (!producer && isa<GraphOp>(origin.getParentBlock()->getParentOp()))
    return "an argument of the graph is read-only";
  if (producer && producer->hasTrait<OpTrait::ConstantLike>())
    return "a constant is read-only";
  if (isa_and_present<ReadOp>(producer) &&
      !decisions.copiedReads.contains(producer))
    return "the variable must keep its value";
  if (OpOperand *use =
          aliases.findUseFrom(operand.get(), operand.getOwner(), &operand))
    return "the old value is still needed by " + describe(use->getOwner());
  return std::nullopt;
}

void GraphDecider::decideRead(ReadOp read) {
  const auto *found = writers.find(read.getVariableAttr());
  if (found == writers.end())
    return;
  for (Operation *writer : found->second) {
    if (!aliases.precedes(read, writer))
      continue;
    if (OpOperand *use = aliases.findUseFrom(read, writer)) {
      decisions.copiedReads[read] =
          "the variable is written by " + describe(writer) + " while " +
          describe(use->getOwner()) + " still needs its old value";
      return;
    }
  }
}

void GraphDecider::decideDestination(OpOperand &operand) {
  // An empty tensor only gives a shape, and CSE shares it among many ops.
  if (aliases.getOrigin(operand.get()).getDefiningOp<tensor::EmptyOp>()) {
    decisions.freshOperands.insert(&operand);
    return;
  }
  std::optional<std::string> obstacle = findObstacle(operand);
  if (!obstacle)
    return;
  if (aliases.isRead(operand))
    decisions.copiedOperands[&operand] =
        ("'" + operand.getOwner()->getName().getStringRef() +
         "' updates a tensor, but " + *obstacle)
            .str();
  else
    decisions.freshOperands.insert(&operand);
}

void GraphDecider::decide(Operation *op) {
  if (auto read = dyn_cast<ReadOp>(op))
    return decideRead(read);
  bool leavesBranch = isa<YieldOp>(op) && isa<IfOp>(op->getParentOp());
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    if (aliases.isOverwritten(operand))
      decideDestination(operand);
    else if (leavesBranch && !findObstacle(operand))
      decisions.handedOver.insert(&operand);
  }
}

InPlaceDecisions exg::decideInPlace(const Calls &calls) {
  InPlaceDecisions decisions;
  DenseMap<Operation *, Writers> writersOf;
  for (GraphOp graph : calls.getCalleesFirst()) {
    Writers writers;
    graph.walk([&](Operation *op) {
      if (auto write = dyn_cast<WriteOp>(op))
        writers[write.getVariableAttr()].push_back(op);
      else if (auto call = dyn_cast<CallOp>(op))
        for (const auto &written : writersOf.at(calls.getCallee(call)))
          writers[written.first].push_back(op);
    });

    GraphDecider decider(graph, writers, decisions);
    graph.walk<WalkOrder::PreOrder>([&](Operation *op) {
      decider.decide(op);
      return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
    });
    writersOf[graph] = std::move(writers);
  }
  return decisions;
}
