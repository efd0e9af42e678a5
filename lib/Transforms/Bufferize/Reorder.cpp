//===- Reorder.cpp - Moving ops ahead of others ---------------------------===//
//
// A read that comes after a write can keep two buffers apart. To move it ahead,
// all that it depends on between the two must move with it: its *cone*.
//
// The dependences are those of the buffers as merged so far. So a move cannot
// undo an earlier decision, and no set of decisions can form a cycle.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Reorder.h"

#include "Analysis/Structure.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The steps of a block after `barrier` that some step depends on.
class Cone {
public:
  Cone(const Timeline &timeline, Step &barrier)
      : timeline(timeline), barrier(barrier) {}

  /// Fails if `tip` depends on the barrier, or on too much.
  LogicalResult grow(Step &tip);
  SmallVector<Step *> takeInOrder();

private:
  void addDependences(Step &member, Step &nested);
  void addEarlier(Step &member, const Access &access, AccessIndex &index);
  void addDefinition(Step &member, Value value);
  void add(Step &member, Operation *op);

  const Timeline &timeline;
  Step &barrier;
  SetVector<Step *> members;
  bool isBlocked = false;
  int budget = 4096;
};
} // namespace

void Cone::add(Step &member, Operation *op) {
  Block *block = barrier.op->getBlock();
  if (!block->findAncestorOpInBlock(*op))
    return;
  Step &step = timeline.getStepIn(block, op);
  // A later one is needed by a view that is yet to be made available.
  isBlocked |= &step == &barrier || step.begin > member.begin || --budget < 0;
  if (step.begin > barrier.begin)
    members.insert(&step);
}

void Cone::addDefinition(Step &member, Value value) {
  if (Operation *op = value.getDefiningOp())
    add(member, op);
}

void Cone::addEarlier(Step &member, const Access &access, AccessIndex &index) {
  Buffer &buffer = access.view->getBuffer();
  auto isOrdered = [&](Access *other) {
    return &other->view->getBuffer() == &buffer &&
           other->kind != Access::Kind::Shape &&
           (access.changes() || other->changes()) &&
           access.footprint.mayOverlap(other->footprint);
  };
  Period period = {barrier.begin, member.begin - 1};
  while (Step *step =
             isBlocked ? nullptr : index.findFirst(access.footprint, period)) {
    if (llvm::any_of(step->accesses, isOrdered))
      add(member, step->op);
    period.begin = step->begin + 1;
  }
}

void Cone::addDependences(Step &member, Step &nested) {
  for (Access *access : nested.accesses) {
    for (Value value : access->view->needs) {
      isBlocked |= value.getDefiningOp() == nested.op;
      addDefinition(member, value);
    }
    Buffer &buffer = access->view->getBuffer();
    if (access->changes()) {
      addEarlier(member, *access, buffer.accesses);
    } else if (access->kind != Access::Kind::Shape) {
      addEarlier(member, *access, buffer.writes);
      addEarlier(member, *access, buffer.releases);
    }
  }
}

LogicalResult Cone::grow(Step &tip) {
  members.insert(&tip);
  for (size_t next = 0; next < members.size() && !isBlocked; ++next) {
    Step &member = *members[next];
    member.op->walk([&](Operation *op) {
      for (Value operand : op->getOperands())
        addDefinition(member, operand);
      return WalkResult(failure(isBlocked |= --budget < 0));
    });
    if (!isBlocked)
      timeline.walk(member,
                    [&](Step &nested) { addDependences(member, nested); });
  }
  return failure(isBlocked);
}

SmallVector<Step *> Cone::takeInOrder() {
  auto steps = members.takeVector();
  llvm::sort(steps, [](Step *a, Step *b) { return a->begin < b->begin; });
  return {steps.begin(), steps.end()};
}

LogicalResult Reordering::hoist(Step &late, Step &early) {
  const Timeline &timeline = model.getTimeline();
  Block *block = getCommonBlock(late.op->getBlock(), early.op->getBlock());
  Step &tip = timeline.getStepIn(block, late.op);
  Step &barrier = timeline.getStepIn(block, early.op);
  Cone cone(timeline, barrier);
  if (tip.begin <= barrier.begin || !tip.op->getNextNode() ||
      failed(cone.grow(tip)))
    return failure();
  for (Step *step : cone.takeInOrder()) {
    moves.emplace_back(step, step->op->getNextNode());
    model.moveBefore(*step, barrier.op);
  }
  return success();
}

void Reordering::undo() {
  for (auto [step, next] : llvm::reverse(moves))
    model.moveBefore(*step, next);
  moves.clear();
}
