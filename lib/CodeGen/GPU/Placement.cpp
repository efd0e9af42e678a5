//===- Placement.cpp - Which kernels run in a lone block ------------------===//
//
// The *loss* of an op is how many more cycles it takes in one block than with
// launches of its own. A kernel loses its time in that block and saves a
// launch; a load saves the host's wait. A loop goes into a lone block if one
// trip loses nothing, and is not large. The figures are estimates, from
// Machine.h.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Placement.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "CodeGen/Elements/KernelWork.h"
#include "CodeGen/GPU/Machine.h"
#include "IR/Carries.h"
#include "IR/Collectives.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::nvidia;

static constexpr double kNever = std::numeric_limits<double>::infinity();
/// Those of a million f32. The estimates leave out that one multiprocessor
/// hides few of its waits, and so favour it most for trips like these.
static constexpr double kMaxTripCycles = 4e6 / kBytesPerCycle;

static double estimateCollectiveCycles(Operation *op) {
  // A sort takes dozens of steps in shared memory, and a scan five shuffles.
  constexpr double kSortInstructions = 512, kOtherInstructions = 32;
  auto type = cast<ShapedType>(getCollectedTensors(op).front().getType());
  if (!type.hasStaticShape())
    return kNever;
  return type.getNumElements() / kInstructionsPerCycle *
         (isa<SortRunsOp>(op) ? kSortInstructions : kOtherInstructions);
}

double exg::estimateBlockCycles(KernelOp kernel) {
  if (Operation *collective = findCollective(kernel))
    return estimateCollectiveCycles(collective);
  std::optional<KernelSpace> space = KernelSpace::get(kernel);
  // A call may make it as large as it likes.
  if (space ? space->isOpen() : llvm::any_of(kernel.getOperandTypes(), isOpen))
    return kNever;
  // Without a space, one thread does all the work.
  if (!space)
    return kLoadCycles *
           cast<ShapedType>(kernel.getOutputs()[0].getType()).getNumElements();
  KernelWork work(kernel, *space);
  double bytes = 0;
  for (const TensorAccess &access : work.memoryAccesses) {
    auto type = cast<ShapedType>(access.tensor.getType());
    bytes += std::min<double>(work.countTrips(access),
                              estimateElements(access.tensor)) *
             getElementBytes(type.getElementType());
  }
  return std::max(bytes / kBytesPerCycle,
                  work.countInstructions() / kInstructionsPerCycle);
}

namespace {
class Placer {
public:
  explicit Placer(const Calls &calls) : calls(calls) {}

  DenseSet<Operation *> run();

private:
  double estimateLoss(Operation *op);
  double estimateWork(Operation *op);
  void place(Operation *op, bool isInLoneBlock);

  const Calls &calls;
  /// For each loop and graph, the result of `estimateLoss`.
  DenseMap<Operation *, double> losses;
  /// The same for `estimateWork`.
  DenseMap<Operation *, double> work;
  /// Kernels and graphs.
  DenseSet<Operation *> lone;
};
} // namespace

/// Returns the cycles of one block for `op`, with one trip of each loop.
double Placer::estimateWork(Operation *op) {
  if (auto kernel = dyn_cast<KernelOp>(op))
    return kernel.hasValueForm() ? estimateBlockCycles(kernel) : kNever;
  if (auto call = dyn_cast<CallOp>(op))
    return work.lookup_or(calls.getCallee(call), kNever);
  double cycles = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      cycles += estimateWork(&nested);
  if (isLoop(op) || isa<GraphOp>(op))
    work[op] = cycles;
  return cycles;
}

/// Returns by how many cycles `op`, or a trip of it, is slower in one block.
double Placer::estimateLoss(Operation *op) {
  if (auto kernel = dyn_cast<KernelOp>(op))
    return kernel.hasValueForm() ? estimateBlockCycles(kernel) - kLaunchCycles
                                 : kNever;
  if (isa<memref::LoadOp>(op))
    return -kReadBackCycles;
  if (auto call = dyn_cast<CallOp>(op))
    return losses.lookup_or(calls.getCallee(call), kNever);

  double loss = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      loss += estimateLoss(&nested);
  if (!isLoop(op))
    return loss;
  // The trips are not known, so no gain outside makes up for a loss in each.
  return losses[op] = loss > 0 || work.at(op) > kMaxTripCycles ? kNever : loss;
}

void Placer::place(Operation *op, bool isInLoneBlock) {
  if (auto kernel = dyn_cast<KernelOp>(op)) {
    // On its own it may find nothing to merge with, so it must cost little.
    if (kernel.hasValueForm() &&
        (isInLoneBlock || estimateBlockCycles(kernel) <= kLaunchCycles / 3))
      lone.insert(op);
    return;
  }
  if (auto call = dyn_cast<CallOp>(op); call && isInLoneBlock)
    lone.insert(calls.getCallee(call));
  isInLoneBlock |= isLoop(op) && losses.at(op) <= 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      place(&nested, isInLoneBlock);
}

DenseSet<Operation *> Placer::run() {
  for (GraphOp graph : calls.getCalleesFirst()) {
    estimateWork(graph);
    losses[graph] = estimateLoss(graph);
  }
  for (GraphOp graph : llvm::reverse(calls.getCalleesFirst()))
    place(graph, lone.erase(graph));
  return std::move(lone);
}

DenseSet<Operation *> exg::findLoneBlockKernels(const Calls &calls) {
  return Placer(calls).run();
}
