//===- Schedule.cpp - The Schedule phase ----------------------------------===//
//
// Each block becomes an ordering problem over plain integers (Ordering.h): its
// ops are the steps, Constraints.h says which must come first, and each tensor
// or buffer is live from its first step to its last. Callees and inner blocks
// go first, and their peak counts as scratch of the op that runs them.
//
//   a = big(); b = big(); x = sum(a); y = sum(b)     a and b live at once
//   a = big(); x = sum(a); b = big(); y = sum(b)     half that peak
//
// The pipelines run the pass twice:
//
// - On tensors, ops are freest to move, but which tensors share a buffer is
//   only a guess. Bufferize shares buffers to suit the order that it gets, and
//   that sharing ties the ops down, so the order must be good by then.
// - On buffers, the sizes are exact. Bufferize has added copies, and moved ops
//   to save others without regard to the peak, and Generate may have joined
//   kernels. The second run orders what the planner will see.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Analysis/Liveness.h"
#include "Analysis/Plan/Arenas.h"
#include "Analysis/Structure.h"
#include "Transforms/Schedule/Constraints.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

using planning::OrderingProblem;

namespace {
class Scheduler {
public:
  explicit Scheduler(ModuleOp module) : symbols(module) {}

  /// Its callees must be done.
  void schedule(FunctionOpInterface function);

private:
  /// These return the peak of what is allocated inside.
  int64_t schedule(Block &block, const Constraints &constraints);
  int64_t scheduleRegions(Operation *op, const Constraints &constraints);

  SymbolTable symbols;
  DenseSet<StringAttr> selfContained;
  DenseMap<StringAttr, int64_t> peaks;
  /// The allocations of the current function, by their scope.
  DenseMap<Region *, SmallVector<const Allocation *>> locals;
};
} // namespace

int64_t Scheduler::scheduleRegions(Operation *op,
                                   const Constraints &constraints) {
  int64_t peak = peaks.lookup(getCalleeName(op));
  if (isStructured(op) || isa<FunctionOpInterface>(op))
    for (Region &region : op->getRegions())
      if (region.hasOneBlock())
        peak = std::max(peak, schedule(region.front(), constraints));
  return peak;
}

int64_t Scheduler::schedule(Block &block, const Constraints &constraints) {
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  OrderingProblem problem = {constraints.getSteps(block), {}};
  DenseMap<Operation *, OrderingProblem::Step *> steps;
  for (auto [op, step] : llvm::zip_equal(ops, problem.steps)) {
    step.scratch = scheduleRegions(op, constraints);
    steps[op] = &step;
  }
  for (const Allocation *allocation : locals.lookup(block.getParent())) {
    unsigned id = problem.sizes.size();
    problem.sizes.push_back(allocation->bytes);
    for (Operation *access : allocation->accesses)
      if (auto &used = steps.at(block.findAncestorOpInBlock(*access))->buffers;
          used.empty() || used.back() != id)
        used.push_back(id);
  }

  // In proportion to the block, so that the whole pass stays linear.
  constexpr int64_t kBudgetForEachOp = 100'000, kMaxBudget = 200'000'000;
  planning::Order order = planning::findOrder(
      problem, std::min<int64_t>(kBudgetForEachOp * ops.size(), kMaxBudget));
  for (unsigned id : order)
    ops[id]->moveBefore(&block, block.end());
  return planning::getPeakBytes(problem, order);
}

void Scheduler::schedule(FunctionOpInterface function) {
  // Slots share space on the strength of the order that they were planned for.
  if (function.isExternal() || isPlanned(function))
    return;
  BufferAliases buffers(function);
  TensorAliases tensors(function);
  SmallVector<Allocation, 0> allocations = findAllocations(buffers);
  allocations.append(findAllocations(function, tensors));
  locals.clear();
  for (const Allocation &allocation : allocations)
    locals[getScope(allocation)].push_back(&allocation);

  Constraints constraints(function, buffers, tensors, symbols, selfContained);
  int64_t peak = scheduleRegions(function, constraints);
  peaks[function.getNameAttr()] = peak;
  if (constraints.isSelfContained())
    selfContained.insert(function.getNameAttr());
}

namespace {
struct Schedule : exg::impl::SchedulePassBase<Schedule> {
  void runOnOperation() override {
    Scheduler scheduler(getOperation());
    FunctionOrder order(getOperation());
    for (FunctionOpInterface function : order.calleesFirst)
      scheduler.schedule(function);
  }
};
} // namespace
