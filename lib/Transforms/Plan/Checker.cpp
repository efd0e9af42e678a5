//===- Checker.cpp - Verifying a memory plan ------------------------------===//
//
// The planner packs intervals over a numbering of the ops. To share none of its
// faults, the checker uses neither those analyses nor that method: it follows
// the control flow, and keeps a map of the bytes that are occupied.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Plan/Checker.h"

#include "IR/Sizes.h"
#include "exg/Transforms/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace mlir::exg {
#define GEN_PASS_DEF_VERIFYPLANPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

using Slots = SmallVector<SlotOp, 2>;
using Peaks = DenseMap<Operation *, Peak>;

static int64_t sizeOf(SlotOp slot) { return getByteSize(slot.getType()); }

int64_t exg::getArenaBytes(GraphOp graph) {
  auto arenas = graph.getOps<ArenaOp>();
  return arenas.empty() ? 0 : (*arenas.begin()).getType().getSize();
}

namespace {
/// The slots that hold something, by offset.
struct Occupancy {
  LogicalResult occupy(SlotOp slot, Operation *at);
  void release(SlotOp slot);

  std::map<int64_t, SlotOp> slots;
  int64_t bytes = 0;
};

class GraphChecker {
public:
  GraphChecker(const Calls &calls, const Peaks &calleePeaks)
      : calls(calls), calleePeaks(calleePeaks) {}

  FailureOr<Peak> check(GraphOp graph);

private:
  LogicalResult recordAliases(SlotOp slot);
  void recordUses(Operation *op);
  /// `dying` are the slots from outside that nothing uses after `block`.
  LogicalResult checkBlock(Block &block, const Slots &dying);
  LogicalResult checkBranch(IfOp op, const Slots &starting,
                            const Slots &ending);
  LogicalResult checkOp(Operation *op, const Slots &starting,
                        const Slots &ending);
  LogicalResult checkFrame(CallOp call);

  const Calls &calls;
  const Peaks &calleePeaks;
  /// The slots that a buffer may be part of.
  DenseMap<Value, Slots> slotsOf;
  /// For each block and slot, the first and last op that is or holds a use.
  DenseMap<Block *,
           llvm::MapVector<SlotOp, std::pair<Operation *, Operation *>>>
      uses;
  Occupancy occupancy;
  Peak peak;
};
} // namespace

LogicalResult Occupancy::occupy(SlotOp slot, Operation *at) {
  int64_t begin = slot.getOffset(), end = begin + sizeOf(slot);
  if (begin == end)
    return success();
  // Occupied ranges are disjoint, so only the last one below `end` can reach
  // in.
  if (auto above = slots.lower_bound(end); above != slots.begin()) {
    auto [otherBegin, other] = *std::prev(above);
    if (other == slot)
      return success();
    if (int64_t otherEnd = otherBegin + sizeOf(other); otherEnd > begin) {
      InFlightDiagnostic diag = emitError(slot.getLoc())
                                << "the slot at bytes [" << begin << ", " << end
                                << ") overlaps another that is live";
      diag.attachNote(other.getLoc())
          << "the other is at bytes [" << otherBegin << ", " << otherEnd << ")";
      diag.attachNote(at->getLoc()) << "both are live here";
      return diag;
    }
  }
  slots[begin] = slot;
  bytes += end - begin;
  return success();
}

void Occupancy::release(SlotOp slot) {
  auto found = slots.find(slot.getOffset());
  if (found == slots.end() || found->second != slot)
    return;
  slots.erase(found);
  bytes -= sizeOf(slot);
}

/// Returns the values that the op of `use` makes aliases of it.
static SmallVector<Value> getForwardedAliases(OpOperand &use) {
  Operation *op = use.getOwner();
  auto branch = dyn_cast<RegionBranchOpInterface>(
      op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp() : op);
  if (!branch)
    return llvm::filter_to_vector<6>(
        ValueRange(op->getResults()),
        [](Value result) { return isa<BaseMemRefType>(result.getType()); });
  RegionBranchSuccessorMapping inputs;
  branch.getSuccessorOperandInputMapping(inputs);
  return inputs.lookup(&use);
}

LogicalResult GraphChecker::recordAliases(SlotOp slot) {
  SetVector<Value> aliases;
  aliases.insert(slot);
  for (size_t next = 0; next < aliases.size(); ++next) {
    slotsOf[aliases[next]].push_back(slot);
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *user = use.getOwner();
      if (user->hasTrait<OpTrait::IsTerminator>() &&
          (user->getBlock() == slot->getBlock() ||
           !isa<RegionBranchOpInterface>(user->getParentOp())))
        return user->emitOpError(
            "takes a slot out of its block, which the plan cannot follow");
      aliases.insert_range(getForwardedAliases(use));
    }
  }
  return success();
}

void GraphChecker::recordUses(Operation *op) {
  bool isView =
      isMemoryEffectFree(op) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  if (isView || isa<AfterOp, RegionBranchOpInterface>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return;
  Slots used;
  for (Value operand : op->getOperands())
    llvm::append_range(used, slotsOf.lookup(operand));
  for (SlotOp slot : used) {
    for (Operation *holder = op;; holder = holder->getParentOp()) {
      auto &[first, last] = uses[holder->getBlock()][slot];
      first = first ? first : holder;
      last = holder;
      if (holder->getParentRegion() == slot->getParentRegion())
        break;
    }
  }
}

LogicalResult GraphChecker::checkFrame(CallOp call) {
  int64_t needed = getArenaBytes(calls.getCallee(call));
  if (needed == 0)
    return success();
  auto frame =
      call.getFrame() ? call.getFrame().getDefiningOp<SlotOp>() : nullptr;
  if (frame && sizeOf(frame) >= needed &&
      frame.getOffset() % kStorageAlignment == 0)
    return success();
  return call.emitOpError() << "needs as its frame a slot of " << needed
                            << " bytes at a multiple of " << kStorageAlignment;
}

LogicalResult GraphChecker::checkOp(Operation *op, const Slots &starting,
                                    const Slots &ending) {
  for (SlotOp slot : starting)
    if (failed(occupancy.occupy(slot, op)))
      return failure();

  // Of a frame, only what the callee really holds counts as live.
  int64_t live = occupancy.bytes;
  if (auto call = dyn_cast<CallOp>(op)) {
    if (failed(checkFrame(call)))
      return failure();
    for (SlotOp frame : slotsOf.lookup(call.getFrame()))
      live -= sizeOf(frame);
    live += calleePeaks.lookup(calls.getCallee(call)).bytes;
  }
  if (live > peak.bytes)
    peak = {live, op};

  // These regions may repeat, so nothing from outside dies in them.
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(checkBlock(block, {})))
        return failure();
  for (SlotOp slot : ending)
    occupancy.release(slot);
  return success();
}

LogicalResult GraphChecker::checkBranch(IfOp op, const Slots &starting,
                                        const Slots &ending) {
  Occupancy before = occupancy;
  for (Region *arm : op.getRegions()) {
    for (SlotOp slot : ending)
      if (!uses[&arm->front()].contains(slot))
        occupancy.release(slot);
    if (failed(checkBlock(arm->front(), ending)))
      return failure();
    occupancy = before;
  }
  for (SlotOp slot : ending)
    occupancy.release(slot);
  for (SlotOp slot : starting)
    if (!llvm::is_contained(ending, slot) && failed(occupancy.occupy(slot, op)))
      return failure();
  return success();
}

LogicalResult GraphChecker::checkBlock(Block &block, const Slots &dying) {
  DenseMap<Operation *, Slots> starting, ending;
  for (auto [slot, span] : uses[&block]) {
    starting[span.first].push_back(slot);
    if (slot->getBlock() == &block || llvm::is_contained(dying, slot))
      ending[span.second].push_back(slot);
  }
  for (Operation &op : block) {
    auto branch = dyn_cast<IfOp>(op);
    if (failed(branch ? checkBranch(branch, starting.lookup(&op),
                                    ending.lookup(&op))
                      : checkOp(&op, starting.lookup(&op), ending.lookup(&op))))
      return failure();
  }
  return success();
}

FailureOr<Peak> GraphChecker::check(GraphOp graph) {
  if (graph.walk([&](SlotOp slot) { return WalkResult(recordAliases(slot)); })
          .wasInterrupted())
    return failure();
  graph.walk<WalkOrder::PreOrder>([&](Operation *op) { recordUses(op); });
  peak.op = graph;
  if (failed(checkBlock(*graph.getBody(), {})))
    return failure();
  return peak;
}

FailureOr<Peaks> exg::checkPlan(const Calls &calls) {
  Peaks peaks;
  for (GraphOp graph : calls.getCalleesFirst()) {
    FailureOr<Peak> peak = GraphChecker(calls, peaks).check(graph);
    if (failed(peak))
      return failure();
    peaks[graph] = *peak;
  }
  return peaks;
}

namespace {
struct VerifyPlan : exg::impl::VerifyPlanPassBase<VerifyPlan> {
  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls) || failed(checkPlan(*calls)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
