//===- Outline.cpp - Moving runs of ops to the device ---------------------===//
//
// What a run uses from outside becomes the arguments of its graph, and what the
// host uses of it the results. The end of a launch no longer orders the kernels
// that are merged, so barriers go between them. A graph that a run calls is
// copied to the device, since the host may call it too. A buffer crosses as its
// address, so one with open sizes or strides is followed by those.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Outline.h"

#include "Analysis/Fingerprint.h"
#include "Analysis/Shapes.h"
#include "CodeGen/Elements/BufferForm.h"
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

  GraphOp buildGraph(const DeviceRun &run, ValueRange results,
                     SmallVectorImpl<Value> &arguments);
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

/// Appends to `arguments` what the host must pass.
GraphOp Outliner::buildGraph(const DeviceRun &run, ValueRange results,
                             SmallVectorImpl<Value> &arguments) {
  Location loc = run.ops.front()->getLoc();
  OpBuilder host(run.ops.front()), builder(loc.getContext());
  auto graph =
      GraphOp::create(builder, loc, "unnamed", builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(graph.addEntryBlock());
  auto pass = [&](Value value) -> Value {
    arguments.push_back(value);
    return graph.getBody()->addArgument(value.getType(), loc);
  };
  // A kernel has been given what it needs of a layout.
  bool isOneKernel = run.ops.size() == 1 && isa<KernelOp>(run.ops.front());
  IRMapping mapping;
  for (Value value : run.arguments) {
    Value passed = pass(value);
    if (!isOneKernel && hasOpenLayout(value.getType()))
      passed = restateLayout(
          builder, passed,
          llvm::map_to_vector(buildOpenLayout(host, value), pass));
    mapping.map(value, passed);
  }
  for (Operation *op : run.ops) {
    for (OpOperand *use : getOuterUses(op))
      if (!mapping.contains(use->get()))
        builder.clone(*use->get().getDefiningOp(), mapping);
    builder.clone(*op, mapping);
  }
  SmallVector<Value> returned;
  for (Value result : results) {
    returned.push_back(mapping.lookup(result));
    if (hasOpenLayout(result.getType()))
      returned.append(buildOpenLayout(builder, returned.back()));
  }
  ReturnOp::create(builder, loc, returned);
  graph.updateTypeFromBody();
  return graph;
}

static size_t countOpenLayout(Type type) {
  auto buffer = cast<MemRefType>(type);
  return buffer.getNumDynamicDims() +
         llvm::count_if(buffer.getStridesAndOffset().first,
                        ShapedType::isDynamic);
}

void Outliner::outline(const DeviceRun &run) {
  gather(run);
  SmallVector<Value> results = findResults(run);
  SmallVector<Value> arguments;
  GraphOp graph = buildGraph(run, results, arguments);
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
  GraphOp callee = outlined.kernels[entry->second].graph;
  auto call =
      CallOp::create(builder, run.ops.front()->getLoc(),
                     callee.getResultTypes(), callee.getName(), arguments);
  outlined.launches[call] = entry->second;
  ValueRange returned = call.getResults();
  for (Value old : results) {
    size_t count =
        hasOpenLayout(old.getType()) ? countOpenLayout(old.getType()) : 0;
    old.replaceAllUsesWith(count == 0
                               ? returned.front()
                               : restateLayout(builder, returned.front(),
                                               returned.slice(1, count)));
    returned = returned.drop_front(1 + count);
  }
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
