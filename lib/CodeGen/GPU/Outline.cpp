//===- Outline.cpp - Moving runs of ops to the device ---------------------===//
//
// What a run uses from outside becomes the arguments of its graph, and what the
// host uses of it the results. So does what it passes through the mailbox. The
// end of a launch no longer orders the kernels that are merged, so barriers go
// between them. A graph that a run calls is copied to the device, since the
// host may call it too. A buffer crosses as its address, so one with open sizes
// or strides is followed by those.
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

  void copyCallees(const DeviceRun &run) {
    for (Operation *op : run.ops)
      op->walk([&](CallOp call) { getCallee(call); });
  }
  void copyCallees(const ResidentLoop &loop) {
    for (const DeviceRun &run : loop.runs)
      copyCallees(run);
  }
  void outline(DeviceRun &run);
  void outline(ResidentLoop &loop);

  Outlined outlined;

private:
  struct Callee {
    GraphOp copy;
    int64_t sharedBytes;
  };

  unsigned addKernel(OpBuilder &host, Location loc, const DeviceRun &run,
                     SmallVectorImpl<Value> &arguments);
  CallOp buildStep(OpBuilder &host, Location loc, Outlined::Step step,
                   ValueRange arguments = {}, TypeRange results = {});
  void launchAndRead(Operation *place, DeviceRun &run, ValueRange results);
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

static SmallVector<int64_t> listWords(ArrayRef<Mail> mail) {
  SmallVector<int64_t> words;
  for (auto [value, first] : mail)
    llvm::append_range(words,
                       llvm::seq(first, first + countWords(value.getType())));
  return words;
}

/// Returns the buffer or scalar that `words` make up.
static Value joinWords(OpBuilder &builder, ValueRange words) {
  return words.size() == 1
             ? words.front()
             : restateLayout(builder, words.front(), words.drop_front());
}

static SmallVector<Value> splitIntoWords(OpBuilder &builder, Value value) {
  SmallVector<Value> words = {value};
  if (hasOpenLayout(value.getType()))
    words.append(buildOpenLayout(builder, value));
  return words;
}

/// Appends to `arguments` what the host must pass.
static GraphOp buildGraph(OpBuilder &host, Location loc, const DeviceRun &run,
                          SmallVectorImpl<Value> &arguments) {
  OpBuilder builder(loc.getContext());
  auto graph =
      GraphOp::create(builder, loc, "unnamed", builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(graph.addEntryBlock());
  IRMapping mapping;
  auto receive = [&](Value value, int64_t count) {
    SmallVector<Value> words = {
        graph.getBody()->addArgument(value.getType(), loc)};
    for (int64_t word = 1; word < count; ++word)
      words.push_back(
          graph.getBody()->addArgument(builder.getIndexType(), loc));
    mapping.map(value, joinWords(builder, words));
  };
  // A kernel has been given what it needs of a layout.
  bool isOneKernel = run.ops.size() == 1 && isa<KernelOp>(run.ops.front()) &&
                     run.stores.empty();
  for (Value value : run.arguments) {
    SmallVector<Value> words =
        isOneKernel ? SmallVector<Value>{value} : splitIntoWords(host, value);
    arguments.append(words);
    receive(value, words.size());
  }
  for (const Mail &load : run.loads)
    receive(load.value, countWords(load.value.getType()));

  auto remake = [&](Value value) {
    if (!mapping.contains(value))
      builder.clone(*value.getDefiningOp(), mapping);
  };
  for (Operation *op : run.ops) {
    for (OpOperand *use : getOuterUses(op))
      remake(use->get());
    builder.clone(*op, mapping);
  }
  SmallVector<Value> returned;
  for (const Mail &store : run.stores) {
    remake(store.value);
    returned.append(splitIntoWords(builder, mapping.lookup(store.value)));
  }
  ReturnOp::create(builder, loc, returned);
  graph.updateTypeFromBody();
  return graph;
}

static std::optional<size_t> findUsedBlocks(const DeviceRun &run,
                                            ArrayRef<Value> arguments) {
  auto kernel = run.ops.empty() ? nullptr : dyn_cast<KernelOp>(run.ops.back());
  const Value *found =
      llvm::find(arguments, kernel ? getUsedBlocks(kernel) : nullptr);
  return found == arguments.end() ? std::nullopt
                                  : std::optional(found - arguments.begin());
}

/// Returns the number of the kernel for `run`.
unsigned Outliner::addKernel(OpBuilder &host, Location loc,
                             const DeviceRun &run,
                             SmallVectorImpl<Value> &arguments) {
  SmallVector<Location> launches;
  for (Operation *op : run.ops)
    op->walk([&](KernelOp kernel) { launches.push_back(kernel.getLoc()); });
  GraphOp graph =
      buildGraph(host, launches.empty() ? loc : host.getFusedLoc(launches), run,
                 arguments);
  graph.walk([](KernelOp kernel) { kernel.removeCopyReasonAttr(); });
  SmallVector<int64_t> loaded = listWords(run.loads),
                       stored = listWords(run.stores);
  Fingerprint key = getFingerprint(graph);
  key.push_back(loaded.size());
  llvm::append_range(key, llvm::concat<int64_t>(loaded, stored));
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
        {graph, run.grid, adopt(graph, /*isKernel=*/true), hasControl, loaded,
         stored, findUsedBlocks(run, arguments)});
  } else {
    graph.erase();
  }
  return entry->second;
}

CallOp Outliner::buildStep(OpBuilder &host, Location loc, Outlined::Step step,
                           ValueRange arguments, TypeRange results) {
  auto call = CallOp::create(host, loc, results, "device", arguments);
  outlined.steps[call] = step;
  return call;
}

/// Launches `run` ahead of `place`, and replaces `results` by what it gives.
void Outliner::launchAndRead(Operation *place, DeviceRun &run,
                             ValueRange results) {
  int64_t word = 1;
  for (Value result : results)
    run.stores.push_back(
        {result, std::exchange(word, word + countWords(result.getType()))});
  OpBuilder host(place);
  SmallVector<Value> arguments;
  unsigned number = addKernel(host, place->getLoc(), run, arguments);
  ValueRange returned =
      buildStep(host, place->getLoc(), {Outlined::Step::Kind::Launch, number},
                arguments, outlined.kernels[number].graph.getResultTypes())
          .getResults();
  for (auto [old, first] : run.stores)
    old.replaceAllUsesWith(
        joinWords(host, returned.slice(first - 1, countWords(old.getType()))));
}

void Outliner::outline(DeviceRun &run) {
  gather(run);
  launchAndRead(run.ops.front(), run, findResults(run));
  for (Operation *op : llvm::reverse(run.ops))
    op->erase();
}

void Outliner::outline(ResidentLoop &resident) {
  Operation *loop = resident.loop;
  OpBuilder host(loop);
  for (Outlined::Step step : resident.steps) {
    SmallVector<Value> arguments;
    if (step.kind == Outlined::Step::Kind::Launch)
      step.number = addKernel(host, loop->getLoc(), resident.runs[step.number],
                              arguments);
    buildStep(host, loop->getLoc(), step, arguments);
  }
  resident.arithmetic.reset();
  if (!resident.results.empty()) {
    DeviceRun fetch;
    fetch.loads = resident.results;
    launchAndRead(
        loop, fetch,
        llvm::map_to_vector(resident.results, std::mem_fn(&Mail::value)));
  }
  loop->erase();
}

Outlined Outlined::create(DeviceRuns &runs, const Calls &calls,
                          gpu::GPUModuleOp device) {
  Outliner outliner(calls, device);
  // A graph that both sides call must be copied while it is still whole.
  for (const auto &entry : runs.runs)
    std::visit([&](const auto &run) { outliner.copyCallees(run); }, entry);
  // A run's arguments may be results of earlier ones, so those go last.
  for (auto &entry : llvm::reverse(runs.runs))
    std::visit([&](auto &run) { outliner.outline(run); }, entry);
  return std::move(outliner.outlined);
}
