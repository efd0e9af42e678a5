//===- DeviceRuns.cpp - Deciding which ops each GPU kernel holds ----------===//
//
// One walk over each of the host's graphs keeps an open run. Scalar arithmetic
// and views that need nothing from that run are left to the host. Another op
// joins the run if one block can do both, unless the host could have its
// results without waiting; otherwise it closes the run. A branch, loop or call
// that fits no run as a whole stays on the host, and the walk goes on inside
// it. If that finds a wait in a loop, the loop is planned anew, as a resident
// one.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/DeviceRuns.h"

#include "Analysis/Fingerprint.h"
#include "IR/Carries.h"
#include "IR/OpenDims.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> exg::findResults(const DeviceRun &run) {
  llvm::SmallPtrSet<Operation *, 16> members(llvm::from_range, run.ops);
  Block *block = run.ops.front()->getBlock();
  SmallVector<Value> results;
  for (Operation *op : run.ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !members.contains(block->findAncestorOpInBlock(*user));
          }))
        results.push_back(result);
  return results;
}

namespace {
class RunFinder {
public:
  explicit RunFinder(const Calls &calls) : calls(calls), analysis(calls) {}

  DeviceRuns run();

private:
  bool dependsOnRun(Operation *op) const;
  bool tryAppend(Operation *op, const Needs &needs);
  void close();
  void visit(Operation *op);
  void tryResident(Operation *loop, size_t firstRun);

  const Calls &calls;
  NeedsAnalysis analysis;
  DenseSet<Operation *> calledByHost;
  DeviceRuns found;

  DeviceRun open;
  Needs openNeeds;
  DenseSet<Operation *> members;
};
} // namespace

bool RunFinder::dependsOnRun(Operation *op) const {
  return llvm::any_of(getOuterUses(op), [&](OpOperand *use) {
    return members.contains(use->get().getDefiningOp());
  });
}

bool RunFinder::tryAppend(Operation *op, const Needs &needs) {
  Needs together = openNeeds;
  together.add(needs);
  bool isLaunch = open.ops.empty() && isa<KernelOp>(op);
  SetVector<Value> arguments = open.arguments;
  for (OpOperand *use : getOuterUses(op))
    if (!members.contains(use->get().getDefiningOp()) &&
        !DeviceRun::isRemade(use->get()))
      arguments.insert(use->get());
  if (!isLaunch &&
      (!together.fitOneKernel() || arguments.size() > kMaxRunArguments))
    return false;

  if (isLaunch)
    open.grid = getGrid(cast<KernelOp>(op));
  open.ops.push_back(op);
  open.arguments = std::move(arguments);
  openNeeds = together;
  members.insert(op);
  return true;
}

void RunFinder::close() {
  if (!open.ops.empty())
    found.runs.emplace_back(std::exchange(open, {}));
  openNeeds = {};
  members.clear();
}

void RunFinder::visit(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return close();
  Needs needs = analysis.get(op);
  bool isDependent = dependsOnRun(op);
  // The host does these ahead of the open run.
  if (!isDependent && analysis.isFree(op))
    return;

  // Results that the host can compute are not worth waiting for, unless a whole
  // loop runs in one kernel for it.
  bool delaysHost = !op->use_empty() && !isDependent && !needs.loads &&
                    !(needs.loops && needs.any());
  if (!delaysHost && !open.ops.empty() && tryAppend(op, needs))
    return;
  close();
  if (!delaysHost && needs.any() && tryAppend(op, needs))
    return;

  if (auto call = dyn_cast<CallOp>(op))
    calledByHost.insert(calls.getCallee(call));
  size_t firstRun = found.runs.size();
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      visit(&nested);
  if (isLoop(op))
    tryResident(op, firstRun);
}

/// Replaces the runs from `firstRun` on, which lie in `loop`.
void RunFinder::tryResident(Operation *loop, size_t firstRun) {
  auto isWaitedFor = [](const auto &entry) {
    const auto *run = std::get_if<DeviceRun>(&entry);
    return run ? !findResults(*run).empty()
               : !std::get<ResidentLoop>(entry).results.empty();
  };
  if (llvm::none_of(llvm::drop_begin(found.runs, firstRun), isWaitedFor))
    return;
  if (std::optional<ResidentLoop> resident =
          ResidentLoop::plan(loop, analysis)) {
    found.runs.resize(firstRun);
    found.runs.emplace_back(std::move(*resident));
  }
}

DeviceRuns RunFinder::run() {
  for (GraphOp graph : llvm::reverse(calls.getCalleesFirst())) {
    if (!graph.isPublic() && !calledByHost.contains(graph))
      continue;
    found.hostGraphs.push_back(graph);
    if (GraphOp sizes = getSizesGraph(graph))
      calledByHost.insert(sizes);
    for (Operation &op : *graph.getBody())
      visit(&op);
  }
  std::reverse(found.hostGraphs.begin(), found.hostGraphs.end());
  return std::move(found);
}

DeviceRuns DeviceRuns::find(const Calls &calls) {
  return RunFinder(calls).run();
}
