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
#include "mlir/Dialect/SCF/IR/SCF.h"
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
  bool passJumps(Block &from, Footprint &footprint);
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

/// Goes from the end of `from` to the end of its region.
bool Search::passJumps(Block &from, Footprint &footprint) {
  if (from.hasNoSuccessors())
    return true;
  // A jump may lead back, to where the offsets are computed anew.
  footprint = footprint.widen(from.getParentOp());
  llvm::SmallSetVector<Block *, 8> reached;
  reached.insert_range(from.getSuccessors());
  bool isLeft = false;
  Time end = timeline.getStep(from.getParentOp()).end;
  for (size_t next = 0; next < reached.size() && !result; ++next) {
    Block &block = *reached[next];
    Period ahead = {
        timeline.getPeriod(timeline.getCycles().getEarliestReached(&block))
            .begin,
        end};
    if (!buffer.accesses.findFirst(footprint, ahead)) {
      isLeft = true;
    } else if (Footprint left = footprint;
               passBlock(block, timeline.getPeriod(&block).begin, left)) {
      isLeft |= block.hasNoSuccessors();
      reached.insert_range(block.getSuccessors());
    }
  }
  return !result && isLeft;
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
    Block *entry = region && !region->empty() ? &region->front() : nullptr;
    if (region &&
        (!entry || (passBlock(*entry, timeline.getPeriod(entry).begin, left) &&
                    passJumps(*entry, left))))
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
    if (!passJumps(*op->getBlock(), footprint) ||
        !passRegions(op->getParentOp(), op->getParentRegion(), footprint))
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

/// For a buffer that is used only in the blocks of `region`, goes back from
/// each access to where it is overwritten. Gives up on a buffer that lives
/// long.
static std::optional<Period>
findLiveBlocks(const Timeline &timeline, const Buffer &buffer, Region &region) {
  constexpr size_t kMaxBlocks = 64;
  if (buffer.accesses.size() > kMaxBlocks)
    return std::nullopt;
  SmallPtrSet<Block *, 8> overwriters = {buffer.home};
  llvm::SmallSetVector<Block *, 8> live, liveIn;
  for (Access *access : buffer.accesses) {
    Block *block = region.findAncestorOpInRegion(*access->step->op)->getBlock();
    live.insert(block);
    bool isReadToo = llvm::any_of(access->step->accesses, [&](Access *other) {
      return other->reads() && &other->view->getBuffer() == &buffer;
    });
    if (access->replacesBuffer() && !isReadToo &&
        access->step->op->getBlock() == block)
      overwriters.insert(block);
    else if (!overwriters.contains(block))
      liveIn.insert(block);
  }
  for (size_t next = 0; next < liveIn.size(); ++next) {
    if (live.size() > kMaxBlocks)
      return std::nullopt;
    for (Block *earlier : liveIn[next]->getPredecessors()) {
      live.insert(earlier);
      if (!overwriters.contains(earlier))
        liveIn.insert(earlier);
    }
  }
  Period hull = timeline.getPeriod(live.front());
  for (Block *block : live)
    hull = {std::min(hull.begin, timeline.getPeriod(block).begin),
            std::max(hull.end, timeline.getPeriod(block).end)};
  return hull;
}

Period exg::getLifetime(const Timeline &timeline, const Buffer &buffer) {
  Period period = timeline.getPeriod(buffer.scope);
  if (buffer.kind == Buffer::Kind::Lasting)
    return period;
  if (buffer.accesses.empty())
    return {period.begin, period.begin};
  Step &first =
      timeline.getStepIn(buffer.scope, buffer.accesses.front().step->op);
  Step &last =
      timeline.getStepIn(buffer.scope, buffer.accesses.back().step->op);
  period = {buffer.isReplaceable() ? first.begin : period.begin, last.end};
  if (&first == &last && buffer.isReplaceable() &&
      isa<scf::ExecuteRegionOp>(first.op))
    return findLiveBlocks(timeline, buffer, first.op->getRegion(0))
        .value_or(period);
  return period;
}
