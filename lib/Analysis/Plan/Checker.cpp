//===- Checker.cpp - Verifying a memory plan ------------------------------===//
//
// The planner packs intervals over a numbering of the ops. To share none of its
// faults, the checker uses neither those analyses nor that method: it follows
// the control flow, and keeps a map of the bytes that are occupied.
//
// A slot takes its bytes at the first op of a block that uses it, and gives
// them up after the last, unless a loop or a later block may use it again. Each
// arm of a branch starts from the same map. Taking bytes that are occupied is
// the error, and the most that are occupied at once is the peak. Each shelf has
// a map of its own, and ShelfOrder.h checks that they are apart.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Plan/Checker.h"

#include "Analysis/Calls.h"
#include "Analysis/Plan/Arenas.h"
#include "Analysis/Plan/ShelfOrder.h"
#include "Analysis/Plan/SlotUses.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

#include <map>

using namespace mlir;
using namespace mlir::exg;

using Slots = SetVector<SlotOp>;
using Peaks = DenseMap<Operation *, Peak>;

namespace {
/// The slots that hold something, by arena and offset.
struct Occupancy {
  using Address = std::pair<const void *, int64_t>;
  static Address locate(SlotOp slot, int64_t displacement = 0) {
    return {slot.getArena().getAsOpaquePointer(),
            slot.getOffset() + displacement};
  }

  LogicalResult occupy(SlotOp slot, Operation *at);
  void release(SlotOp slot);

  std::map<Address, SlotOp> slots;
  ShelfOrder shelves;
  int64_t bytes = 0;
};

class FunctionChecker {
public:
  FunctionChecker(SlotUses uses, const SymbolTable &symbols,
                  const Peaks &calleePeaks)
      : uses(std::move(uses)), symbols(symbols), calleePeaks(calleePeaks) {}

  FailureOr<Peak> check(FunctionOpInterface function);

private:
  /// `dying` are the slots from outside that nothing uses after the region or
  /// block.
  LogicalResult checkRegion(Region &region, const Slots &dying);
  LogicalResult checkBlock(Block &block, function_ref<bool(SlotOp)> isDying);
  LogicalResult checkBranch(Operation *op, const Slots &starting,
                            const Slots &ending);
  LogicalResult checkOp(Operation *op, const Slots &starting,
                        const Slots &ending);
  FailureOr<int64_t> checkFrames(Operation *call, FunctionOpInterface callee);
  DenseMap<Block *, Slots> findLiveIn(Region &region);

  SlotUses uses;
  const SymbolTable &symbols;
  const Peaks &calleePeaks;
  Occupancy occupancy;
  Peak peak;
};
} // namespace

static int64_t countArenaBytes(SlotOp slot) {
  return slot.getArena().getDefiningOp<ReclaimOp>() ? 0 : getStatedBytes(slot);
}

LogicalResult Occupancy::occupy(SlotOp slot, Operation *at) {
  int64_t begin = slot.getOffset(), end = begin + getStatedBytes(slot);
  if (begin == end)
    return success();
  // Occupied ranges are disjoint, so only the last one below `end` can reach
  // in.
  if (auto above = slots.lower_bound(locate(slot, getStatedBytes(slot)));
      above != slots.begin()) {
    SlotOp other = std::prev(above)->second;
    if (other == slot)
      return success();
    if (locate(other, getStatedBytes(other)) > locate(slot)) {
      InFlightDiagnostic diag = emitError(slot.getLoc())
                                << "the slot at bytes [" << begin << ", " << end
                                << ") overlaps another that is live";
      diag.attachNote(other.getLoc())
          << "the other is at bytes [" << other.getOffset() << ", "
          << other.getOffset() + getStatedBytes(other) << ")";
      diag.attachNote(at->getLoc()) << "both are live here";
      return diag;
    }
  }
  slots[locate(slot)] = slot;
  bytes += countArenaBytes(slot);
  return shelves.occupy(slot, at);
}

void Occupancy::release(SlotOp slot) {
  auto found = slots.find(locate(slot));
  if (found == slots.end() || found->second != slot)
    return;
  slots.erase(found);
  shelves.release(slot);
  bytes -= countArenaBytes(slot);
}

/// Returns by how much the callee's peak differs from the size of its frames.
FailureOr<int64_t> FunctionChecker::checkFrames(Operation *call,
                                                FunctionOpInterface callee) {
  OperandRange frames = getFrames(call, callee);
  // A function may allocate its arenas itself.
  if (frames.empty() && !isa<GraphOp>(callee))
    return 0;
  int64_t excess = calleePeaks.lookup(callee).bytes;
  for (auto [position, arena] : llvm::enumerate(getArenas(callee))) {
    if (arena.getType().isOpen())
      return call->emitOpError("calls a graph whose arena has no static size");
    int64_t needed = arena.getType().getSize();
    auto frame = position < frames.size()
                     ? frames[position].getDefiningOp<SlotOp>()
                     : nullptr;
    if (needed != 0 && !(frame && frame.getType().hasStaticShape() &&
                         getStatedBytes(frame) >= needed &&
                         frame.getOffset() % kStorageAlignment == 0))
      return call->emitOpError()
             << "needs as its frame a slot of " << needed
             << " bytes at a multiple of " << kStorageAlignment;
    excess -= frame ? getStatedBytes(frame) : 0;
  }
  return excess;
}

LogicalResult FunctionChecker::checkOp(Operation *op, const Slots &starting,
                                       const Slots &ending) {
  for (SlotOp slot : starting)
    if (failed(occupancy.occupy(slot, op)))
      return failure();

  FailureOr<int64_t> excess = 0;
  if (StringAttr callee = getCalleeName(op))
    excess = checkFrames(op, symbols.lookup<FunctionOpInterface>(callee));
  if (failed(excess))
    return failure();
  if (occupancy.bytes + *excess > peak.bytes)
    peak = {occupancy.bytes + *excess, op};

  // These regions may repeat, so nothing from outside dies in them.
  if (!op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    for (Region &region : op->getRegions())
      if (failed(checkRegion(region, {})))
        return failure();
  for (SlotOp slot : ending)
    occupancy.release(slot);
  return success();
}

LogicalResult FunctionChecker::checkBranch(Operation *op, const Slots &starting,
                                           const Slots &ending) {
  Occupancy before = occupancy;
  for (Region &arm : op->getRegions()) {
    for (SlotOp slot : ending)
      if (arm.empty() || !uses.spans[&arm.front()].contains(slot))
        occupancy.release(slot);
    if (failed(checkRegion(arm, ending)))
      return failure();
    occupancy = before;
  }
  for (SlotOp slot : ending)
    occupancy.release(slot);
  for (SlotOp slot : starting)
    if (!ending.contains(slot) && failed(occupancy.occupy(slot, op)))
      return failure();
  return success();
}

LogicalResult FunctionChecker::checkBlock(Block &block,
                                          function_ref<bool(SlotOp)> isDying) {
  DenseMap<Operation *, Slots> starting, ending;
  for (auto [slot, span] : uses.spans[&block]) {
    starting[span.first].insert(slot);
    if (isDying(slot))
      ending[span.second].insert(slot);
  }
  for (Operation &op : block) {
    bool isBranch = isa<IfOp, scf::IfOp, scf::IndexSwitchOp>(op);
    if (failed(isBranch
                   ? checkBranch(&op, starting.lookup(&op), ending.lookup(&op))
                   : checkOp(&op, starting.lookup(&op), ending.lookup(&op))))
      return failure();
  }
  return success();
}

/// Solves the usual backward equations for the slots that are at home in
/// `region`.
DenseMap<Block *, Slots> FunctionChecker::findLiveIn(Region &region) {
  DenseMap<Block *, Slots> liveIn;
  for (bool hasGrown = !region.hasOneBlock(); std::exchange(hasGrown, false);) {
    for (Block &block : llvm::reverse(region)) {
      auto needed = llvm::to_vector_of<SlotOp>(
          llvm::make_first_range(uses.spans[&block]));
      for (Block *successor : block.getSuccessors())
        llvm::append_range(needed, liveIn[successor]);
      for (SlotOp slot : needed)
        if (Block *home = uses.homes.at(slot);
            home->getParent() == &region && home != &block)
          hasGrown |= liveIn[&block].insert(slot);
    }
  }
  return liveIn;
}

LogicalResult FunctionChecker::checkRegion(Region &region, const Slots &dying) {
  DenseMap<Block *, Slots> liveIn = findLiveIn(region);
  for (Block &block : region) {
    Slots liveOut;
    for (Block *successor : block.getSuccessors())
      liveOut.insert_range(liveIn[successor]);
    for (SlotOp slot : liveIn[&block])
      if (failed(occupancy.occupy(slot, &block.front())))
        return failure();
    if (failed(checkBlock(block, [&](SlotOp slot) {
          return uses.homes.at(slot)->getParent() == &region
                     ? !liveOut.contains(slot)
                     : dying.contains(slot);
        })))
      return failure();
    for (SlotOp slot : liveOut)
      occupancy.release(slot);
  }
  return success();
}

FailureOr<Peak> FunctionChecker::check(FunctionOpInterface function) {
  peak.op = function;
  if (failed(checkRegion(function.getFunctionBody(), {})))
    return failure();
  return peak;
}

FailureOr<Peaks> exg::checkPlan(ModuleOp module) {
  if (failed(Calls::analyze(module)))
    return failure();
  SymbolTable symbols(module);
  FunctionOrder order(module);
  SlotUseFinder finder;
  Peaks peaks;
  for (FunctionOpInterface function : order.calleesFirst) {
    FailureOr<SlotUses> uses = finder.find(function);
    if (failed(uses))
      return failure();
    FailureOr<Peak> peak =
        FunctionChecker(std::move(*uses), symbols, peaks).check(function);
    if (failed(peak))
      return failure();
    peaks[function] = *peak;
  }
  return peaks;
}
