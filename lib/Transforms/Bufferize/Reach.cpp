//===- Reach.cpp - Which accesses see what a buffer holds -----------------===//
//
// Contents *reach* an access if some path leads there on which they are not all
// overwritten. They are *live* while they reach a read.
//
// Liveness is not computed for the whole function, since every merge would
// change it. Each question is a search that jumps from one overlapping access
// to the next, and most end at the first.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Reach.h"

#include "Analysis/Structure.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class Search {
public:
  Search(const Timeline &timeline, Buffer &buffer, const BufferPart *extent,
         function_ref<bool(Access &)> isWanted)
      : timeline(timeline), buffer(buffer), extent(extent), isWanted(isWanted) {
  }

  Reach run(Step &start, Footprint footprint);

private:
  /// These return whether the search goes on: nothing has been found, and some
  /// of `footprint` may be left. They narrow it to what is.
  bool passStep(Step &step, Footprint &footprint);
  bool passBlock(Block &block, Time from, Footprint &footprint);
  bool passRegions(Operation *op, Region *from, Footprint &footprint);
  bool survives(Footprint &footprint, const Footprint &written) const;

  const Timeline &timeline;
  Buffer &buffer;
  const BufferPart *extent;
  function_ref<bool(Access &)> isWanted;
  Reach result;
  /// Keeps a long run of partial writes from making bufferization quadratic.
  int budget = 256;
};
} // namespace

bool Search::survives(Footprint &footprint, const Footprint &written) const {
  if (!written.part.contains(footprint.part) &&
      !(extent && written.part.contains(*extent))) {
    if (!footprint.hole && !written.hole)
      footprint.hole = std::make_shared<BufferPart>(written.part);
    return true;
  }
  if (!written.hole || !footprint.mayOverlap({*written.hole}))
    return false;
  if (!written.hole->contains(footprint.part))
    footprint.part = *written.hole;
  return true;
}

bool Search::passStep(Step &step, Footprint &footprint) {
  SmallVector<Access *> overwrites;
  for (Access *access : step.accesses) {
    if (&access->view->getBuffer() != &buffer ||
        !footprint.mayOverlap(access->footprint))
      continue;
    if (isWanted(*access)) {
      result = {Reach::Kind::Found, access};
      return false;
    }
    if (access->kind == Access::Kind::Overwrite && access->isExact)
      overwrites.push_back(access);
  }
  return llvm::all_of(overwrites, [&](Access *access) {
    return survives(footprint, access->footprint);
  });
}

bool Search::passBlock(Block &block, Time from, Footprint &footprint) {
  Time end = timeline.getPeriod(&block).end;
  while (Step *next = buffer.accesses.findFirst(footprint, {from, end})) {
    if (--budget < 0) {
      result = {Reach::Kind::Unknown};
      return false;
    }
    Step &step = timeline.getStepIn(&block, next->op);
    if (!passStep(step, footprint) ||
        (!step.isLeaf && !passRegions(step.op, nullptr, footprint)))
      return false;
    from = step.end + 1;
  }
  return true;
}

bool Search::passRegions(Operation *op, Region *from, Footprint &footprint) {
  // On the next trip, the offsets computed in a loop are different ones.
  if (from && !isBranch(op))
    footprint = footprint.widen(op);
  llvm::SmallSetVector<Region *, 4> reached;
  reached.insert_range(getNextRegions(op, from));
  for (size_t next = 0; next < reached.size() && !result; ++next) {
    Region *region = reached[next];
    Footprint left = footprint;
    if (region && (region->empty() ||
                   passBlock(region->front(),
                             timeline.getPeriod(&region->front()).begin, left)))
      reached.insert_range(getNextRegions(op, region));
  }
  return !result && reached.contains(nullptr);
}

Reach Search::run(Step &start, Footprint footprint) {
  for (Operation *op = start.op;; op = op->getParentOp()) {
    if (!passBlock(*op->getBlock(), timeline.getStep(op).end + 1, footprint))
      return result;
    if (op->getBlock() == buffer.scope)
      return {buffer.kind == Buffer::Kind::Lasting ? Reach::Kind::Outlasts
                                                   : Reach::Kind::None};
    if (!passRegions(op->getParentOp(), op->getParentRegion(), footprint))
      return result;
  }
}

Reach exg::findReached(const Timeline &timeline, Buffer &buffer, Step &start,
                       Footprint footprint, const BufferPart *extent,
                       function_ref<bool(Access &)> isWanted) {
  return Search(timeline, buffer, extent, isWanted)
      .run(start, std::move(footprint));
}

Reach exg::findRead(const Timeline &timeline, Buffer &buffer, Step &start,
                    Footprint footprint, const BufferPart *extent) {
  return findReached(timeline, buffer, start, std::move(footprint), extent,
                     [](Access &access) { return access.reads(); });
}

Period exg::getLifetime(const Timeline &timeline, const Buffer &buffer) {
  Period period = timeline.getPeriod(buffer.scope);
  if (buffer.kind == Buffer::Kind::Lasting)
    return period;
  if (buffer.accesses.empty())
    return {period.begin, period.begin};
  auto getSpan = [&](const Access &access) -> Period {
    return timeline.getStepIn(buffer.scope, access.step->op);
  };
  if (buffer.isReplaceable())
    period.begin = getSpan(buffer.accesses.front()).begin;
  period.end = getSpan(buffer.accesses.back()).end;
  return period;
}
