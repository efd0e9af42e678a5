//===- DeviceRuns.cpp - Deciding which ops each GPU kernel holds ----------===//
//
// One walk over each of the host's graphs keeps an open run. Scalar arithmetic
// and views that need nothing from that run are left to the host. Another op
// joins the run if one block can do both, unless the host could have its
// results without waiting; otherwise it closes the run. A branch, loop or call
// that fits no run as a whole stays on the host, and the walk goes on inside
// it.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/DeviceRuns.h"

#include "Analysis/Fingerprint.h"
#include "Analysis/Structure.h"
#include "CodeGen/GPU/Machine.h"
#include "IR/Carries.h"
#include "IR/OpenDims.h"
#include "Runtime/Launcher.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// The launches and calls of one kernel, which are all inlined. This bounds the
/// time that LLVM and the driver take to compile it.
static constexpr int64_t kMaxInlined = 256;
static constexpr size_t kMaxArguments =
    kExgMaxKernelArguments - kNumStorageArguments;

gpu::LaunchOp exg::getLaunch(KernelOp kernel) {
  auto launches = kernel.getBody()->getOps<gpu::LaunchOp>();
  if (!llvm::hasSingleElement(launches))
    return nullptr;
  gpu::LaunchOp launch = *launches.begin();
  gpu::KernelDim3 grid = launch.getGridSizeOperandValues();
  gpu::KernelDim3 block = launch.getBlockSizeOperandValues();
  auto isConstant = [](Value value) {
    return matchPattern(value, m_Constant());
  };
  auto isOne = [](Value value) { return matchPattern(value, m_One()); };
  bool isStatic =
      llvm::all_of(launch->getOperands(), isConstant) &&
      llvm::all_of(std::array{grid.y, grid.z, block.y, block.z}, isOne) &&
      launch.getBody().hasOneBlock() &&
      llvm::all_of(launch.getBody().getArguments(),
                   std::mem_fn(&BlockArgument::use_empty));
  return isStatic ? launch : nullptr;
}

static Grid getGrid(KernelOp kernel) {
  gpu::LaunchOp launch = getLaunch(kernel);
  return {*getConstantIntValue(launch.getGridSizeX()),
          *getConstantIntValue(launch.getBlockSizeX())};
}

namespace {
/// What an op asks of the device, in its regions and callees too.
struct Needs {
  void add(const Needs &other) {
    inlined = std::min(inlined + other.inlined, kMaxInlined + 1);
    launches |= other.launches;
    loads |= other.loads;
    loops |= other.loops;
    manyBlocks |= other.manyBlocks;
    host |= other.host;
  }
  bool any() const { return launches || loads; }
  bool fitOneKernel() const {
    return !manyBlocks && !host && inlined <= kMaxInlined;
  }

  int64_t inlined = 0;
  bool launches = false, loads = false, loops = false, manyBlocks = false;
  /// Only the host can report a failure with its numbers.
  bool host = false;
};

class RunFinder {
public:
  explicit RunFinder(const Calls &calls) : calls(calls) {}

  DeviceRuns run();

private:
  Needs getNeeds(Operation *op);
  bool dependsOnRun(Operation *op) const;
  bool tryAppend(Operation *op, const Needs &needs);
  void close();
  void visit(Operation *op);

  const Calls &calls;
  DenseMap<Operation *, Needs> knownNeeds;
  DenseSet<Operation *> calledByHost;
  DeviceRuns found;

  DeviceRun open;
  Needs openNeeds;
  DenseSet<Operation *> members;
};
} // namespace

Needs RunFinder::getNeeds(Operation *op) {
  if (auto known = knownNeeds.find(op); known != knownNeeds.end())
    return known->second;
  Needs needs;
  if (auto kernel = dyn_cast<KernelOp>(op)) {
    Grid grid = getGrid(kernel);
    needs.inlined = 1;
    needs.launches = true;
    needs.manyBlocks =
        grid.blocks != 1 || grid.threads != nvidia::kLoneBlockThreads;
    return needs;
  }
  if (auto call = dyn_cast<CallOp>(op)) {
    needs.inlined = 1;
    needs.add(getNeeds(calls.getCallee(call)));
    return needs;
  }
  needs.loads = isa<memref::LoadOp>(op);
  needs.loops = isLoop(op);
  needs.host = isBarrier(op);
  if (op->getNumRegions() == 0)
    return needs;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      needs.add(getNeeds(&nested));
  return knownNeeds[op] = needs;
}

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
  for (OpOperand *use : getOuterUses(op)) {
    Operation *source = use->get().getDefiningOp();
    if (!source || !(members.contains(source) || isa<ArenaOp>(source) ||
                     matchPattern(source, m_Constant())))
      arguments.insert(use->get());
  }
  if (!isLaunch &&
      (!together.fitOneKernel() || arguments.size() > kMaxArguments))
    return false;

  if (open.ops.empty())
    open.grid = isLaunch ? getGrid(cast<KernelOp>(op))
                         : Grid{1, nvidia::kLoneBlockThreads};
  open.ops.push_back(op);
  open.arguments = std::move(arguments);
  openNeeds = together;
  members.insert(op);
  return true;
}

void RunFinder::close() {
  if (!open.ops.empty())
    found.runs.push_back(std::exchange(open, {}));
  openNeeds = {};
  members.clear();
}

void RunFinder::visit(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return close();
  Needs needs = getNeeds(op);
  bool isDependent = dependsOnRun(op);
  // The host does these ahead of the open run.
  if (!isDependent && !needs.any() && !needs.loops &&
      (isa<SlotOp>(op) || isMemoryEffectFree(op)) && !isa<CallOp>(op))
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
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      visit(&nested);
}

DeviceRuns RunFinder::run() {
  // In this order, a long chain of calls does not nest the recursion.
  for (GraphOp graph : calls.getCalleesFirst())
    getNeeds(graph);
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
