//===- Outline.cpp - Moving runs of ops to the device ---------------------===//
//
// What a run uses from outside becomes the arguments of its graph, and what the
// host uses of it the results. The end of a launch no longer orders the kernels
// that are merged, so barriers go between them. A graph that a run calls is
// copied to the device, since the host may call it too.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Outline.h"

#include "Analysis/Fingerprint.h"
#include "IR/Carries.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;
using namespace mlir::exg;

namespace {
class Outliner {
public:
  Outliner(const Calls &calls, gpu::GPUModuleOp device)
      : calls(calls), device(device) {}

  void copyCallees(Operation *op) {
    op->walk([&](CallOp call) { getCallee(call); });
  }
  void outline(const DeviceRun &run);

  Outlined outlined;

private:
  struct Callee {
    GraphOp copy;
    int64_t sharedBytes;
  };

  GraphOp buildGraph(const DeviceRun &run, ValueRange results);
  int64_t adopt(GraphOp graph, bool isKernel);
  Callee getCallee(CallOp call);

  const Calls &calls;
  gpu::GPUModuleOp device;
  std::map<Fingerprint, unsigned> kernelNumbers;
  DenseMap<Operation *, Callee> callees;
  unsigned numGraphs = 0;
};
} // namespace

/// Moves the host's ops that lie among those of `run` ahead of them.
static void gather(const DeviceRun &run) {
  const auto *member = run.ops.begin();
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           run.ops.front()->getIterator(), run.ops.back()->getIterator()))) {
    if (&op == *member)
      ++member;
    else
      op.moveBefore(run.ops.front());
  }
}

static SmallVector<Value> findResults(const DeviceRun &run) {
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

/// Every access to memory waits for those before it, in all threads.
static void insertBarriers(GraphOp graph, bool isKernel) {
  bool isFirst = isKernel;
  graph.walk<WalkOrder::PreOrder>([&](Operation *op) {
    isFirst &= !isLoop(op) && !isa<CallOp>(op);
    if (!isa<KernelOp, memref::LoadOp>(op))
      return WalkResult::advance();
    if (!std::exchange(isFirst, false)) {
      OpBuilder builder(op);
      gpu::BarrierOp::create(builder, op->getLoc());
    }
    return WalkResult::skip();
  });
}

Outliner::Callee Outliner::getCallee(CallOp call) {
  GraphOp original = calls.getCallee(call);
  if (!callees.contains(original)) {
    GraphOp copy = original.clone();
    int64_t sharedBytes = adopt(copy, /*isKernel=*/false);
    callees[original] = {copy, sharedBytes};
    outlined.callees.push_back(copy);
  }
  return callees.at(original);
}

/// Makes `graph` one of the device's. Returns the shared memory that it needs.
int64_t Outliner::adopt(GraphOp graph, bool isKernel) {
  int64_t sharedBytes = 0;
  graph.walk([&](Operation *op) {
    if (auto call = dyn_cast<CallOp>(op)) {
      Callee callee = getCallee(call);
      call.setCallee(callee.copy.getName());
      sharedBytes = std::max(sharedBytes, callee.sharedBytes);
    } else if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
      if (Value bytes = launch.getDynamicSharedMemorySize())
        sharedBytes = std::max(sharedBytes, *getConstantIntValue(bytes));
    }
  });
  insertBarriers(graph, isKernel);
  graph.setName("device_" + std::to_string(numGraphs++));
  graph.setPrivate();
  device.push_back(graph);
  return sharedBytes;
}

GraphOp Outliner::buildGraph(const DeviceRun &run, ValueRange results) {
  Location loc = run.ops.front()->getLoc();
  OpBuilder builder(loc.getContext());
  ValueRange arguments = run.arguments.getArrayRef();
  auto graph = GraphOp::create(builder, loc, "unnamed",
                               builder.getFunctionType(arguments, results));
  builder.setInsertionPointToStart(graph.addEntryBlock());
  IRMapping mapping;
  mapping.map(arguments, graph.getArguments());
  for (Operation *op : run.ops) {
    for (OpOperand *use : getOuterUses(op))
      if (!mapping.contains(use->get()))
        builder.clone(*use->get().getDefiningOp(), mapping);
    builder.clone(*op, mapping);
  }
  ReturnOp::create(builder, loc,
                   llvm::map_to_vector(results, [&](Value result) {
                     return mapping.lookup(result);
                   }));
  return graph;
}

void Outliner::outline(const DeviceRun &run) {
  gather(run);
  SmallVector<Value> results = findResults(run);
  GraphOp graph = buildGraph(run, results);
  graph.walk([](KernelOp kernel) { kernel.removeCopyReasonAttr(); });
  Fingerprint key = getFingerprint(graph);
  // A check reports its location.
  graph.walk([&](RequireOp check) {
    key.push_back(
        reinterpret_cast<uintptr_t>(check.getLoc().getAsOpaquePointer()));
  });
  auto [entry, isNew] =
      kernelNumbers.try_emplace(std::move(key), outlined.kernels.size());
  if (isNew) {
    bool hasControl =
        llvm::any_of(*graph.getBody(),
                     llvm::IsaPred<CallOp, ForOp, IfOp, RequireOp, WhileOp>);
    outlined.kernels.push_back(
        {graph, run.grid, adopt(graph, /*isKernel=*/true), hasControl});
  } else {
    graph.erase();
  }

  OpBuilder builder(run.ops.front());
  auto call = CallOp::create(builder, run.ops.front()->getLoc(),
                             ValueRange(results).getTypes(),
                             outlined.kernels[entry->second].graph.getName(),
                             run.arguments.getArrayRef());
  outlined.launches[call] = entry->second;
  for (auto [old, result] : llvm::zip_equal(results, call.getResults()))
    old.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(run.ops))
    op->erase();
}

Outlined Outlined::create(ArrayRef<DeviceRun> runs, const Calls &calls,
                          gpu::GPUModuleOp device) {
  Outliner outliner(calls, device);
  // A graph that both sides call must be copied while it is still whole.
  for (const DeviceRun &run : runs)
    for (Operation *op : run.ops)
      outliner.copyCallees(op);
  // A run's arguments may be results of earlier ones, so those go last.
  for (const DeviceRun &run : llvm::reverse(runs))
    outliner.outline(run);
  return std::move(outliner.outlined);
}
