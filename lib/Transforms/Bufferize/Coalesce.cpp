//===- Coalesce.cpp - Removing the copies of a draft ----------------------===//
//
// Merges exclude one another, so their order decides which copies stay. Inner
// loops come first, and within a depth the largest saving. Handovers wait for
// the rest: if they fail, trading buffers still makes them free. That is why a
// stencil, whose update leaves little to copy, alternates between two buffers,
// while a row update keeps one.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Coalesce.h"

#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "Transforms/Bufferize/Borders.h"
#include "Transforms/Bufferize/Merge.h"
#include "Transforms/Bufferize/Rebind.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The work at one loop depth.
struct Level {
  SmallVector<Copy *> copies;
  /// The steps that may be able to write over an input.
  SmallVector<Step *> computations;
};

class Coalescer {
public:
  explicit Coalescer(Model &model);

  void run();

private:
  void runLevel(Level &level);
  bool tryRemove(Copy &copy);
  void tryHandOver(Copy &copy);
  void reuseInput(Step &step);
  void reuseDestinations();

  Model &model;
  std::map<int64_t, Level, std::greater<>> levels;
  /// The first halves of relayed handovers, by their second.
  DenseMap<Copy *, Copy *> relays;
};
} // namespace

Coalescer::Coalescer(Model &model) : model(model) {
  const Timeline &timeline = model.getTimeline();
  timeline.walk(timeline.getStep(model.getFunction()), [&](Step &step) {
    Copy *copy = model.findCopy(step);
    if (!copy) {
      if (step.accesses.size() > 1)
        levels[model.getLoopDepth(step.op)].computations.push_back(&step);
      return;
    }
    levels[model.getLoopDepth(step.op)].copies.push_back(copy);
    AccessIndex &writes = copy->read->view->getBuffer().writes;
    Copy *first =
        writes.empty() ? nullptr : model.findCopy(*writes.front().step);
    if (first && first->purpose == CopyPurpose::Relay)
      relays[copy] = first;
  });
}

bool Coalescer::tryRemove(Copy &copy) {
  if (!copy.isKept())
    return false;
  if (Obstacle obstacle = tryMerge(model, *copy.read->view, *copy.write->view,
                                   copy.getStep(), MergeGoal::SaveCopy))
    copy.obstacle = std::move(*obstacle);
  else if (copy.isKept())
    model.remove(copy);
  return !copy.isKept();
}

/// A relay that joined either end now could keep the other from an input.
void Coalescer::tryHandOver(Copy &copy) {
  Copy *first = relays.lookup(&copy);
  if (!first || !first->isKept() || !copy.isKept() ||
      !tryMerge(model, *first->read->view, *copy.write->view, copy.getStep(),
                MergeGoal::SaveCopy))
    tryRemove(copy);
}

/// Whether the input of `step` could as well have been computed in the part of
/// a buffer that `write` fills. It is so for dense rows of what a loop carries,
/// which is live anyway.
static bool isRoomForInput(const Step &step, const Access &write) {
  auto type = dyn_cast<MemRefType>(write.view->type);
  return isLoop(step.op->getParentOp()) &&
         write.view->getBuffer().scope != step.op->getBlock() && type &&
         (type.hasStaticShape()
              ? memref::isStaticShapeAndContiguousRowMajor(type)
              : type.areTrailingDimsContiguous(
                    std::min<int64_t>(type.getRank(), 2)));
}

void Coalescer::reuseInput(Step &step) {
  // A merge may add accesses to the step.
  auto accesses = llvm::to_vector(step.accesses);
  for (Access *write : accesses) {
    if (write->kind != Access::Kind::Overwrite ||
        !(write->view->isWhole() || isRoomForInput(step, *write)))
      continue;
    for (Access *read : accesses)
      if (read->reads() && read->view->isWhole() &&
          read->view->getBuffer().isWritable() &&
          model.isElementwise(*write, *read) &&
          !tryMerge(model, *read->view, *write->view, *write->step,
                    MergeGoal::SaveBuffer))
        break;
  }
}

/// An op that does not read its destination has no copy to lead it there.
void Coalescer::reuseDestinations() {
  for (auto [old, written] : model.getNotes().destinations) {
    View &place = model.getView(old), &guest = model.getView(written);
    if (place.getBuffer().kind == Buffer::Kind::Donated &&
        !guest.getBuffer().accesses.empty())
      tryMerge(model, place, guest, *guest.getBuffer().accesses.front().step,
               MergeGoal::SaveBuffer);
  }
}

void Coalescer::runLevel(Level &level) {
  auto ranked = llvm::map_to_vector(level.copies, [](Copy *copy) {
    uint64_t cost = copy->isKept() ? copy->draft.getCost() : 0;
    return std::tuple(isHandover(copy->purpose), ~cost,
                      copy->purpose > CopyPurpose::Donation, copy->read->id,
                      copy);
  });
  llvm::sort(ranked);
  level.copies = llvm::map_to_vector(
      ranked, [](auto &entry) { return std::get<Copy *>(entry); });

  for (Copy *copy : level.copies)
    if (copy->purpose != CopyPurpose::Relay)
      tryHandOver(*copy);
  for (Step *step : level.computations)
    reuseInput(*step);
  // A copy that was in the way of a merge may be gone by now.
  for (Copy *copy : level.copies)
    tryRemove(*copy);

  llvm::erase_if(level.copies, [](Copy *copy) { return !copy->isKept(); });
  for (Copy *copy : level.copies)
    tryTrade(model, *copy);
}

void Coalescer::run() {
  for (auto &[depth, level] : levels)
    runLevel(level);
  reuseDestinations();
  for (auto &[depth, level] : levels)
    for (Copy *copy : level.copies)
      if (copy->isKept())
        tryBorrow(model, *copy);
  for (auto &[depth, level] : levels)
    for (Copy *copy : level.copies)
      if (copy->isKept())
        hoistBorderCopy(model, *copy);
}

void exg::coalesce(Model &model) { Coalescer(model).run(); }
