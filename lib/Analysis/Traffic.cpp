//===- Traffic.cpp - How many bytes go to and from a buffer ---------------===//

#include "Analysis/Traffic.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::exg;

static uint64_t estimateLoop(LoopLikeOpInterface loop) {
  constexpr uint64_t kUnknownTrips = 16;
  auto begins = loop.getLoopLowerBounds(), ends = loop.getLoopUpperBounds(),
       steps = loop.getLoopSteps();
  if (!begins || !ends || !steps)
    return kUnknownTrips;
  uint64_t trips = 1;
  for (auto [begin, end, step] : llvm::zip_equal(*begins, *ends, *steps))
    trips = llvm::SaturatingMultiply<uint64_t>(
        trips,
        estimate(
            (findExtent(end) - findExtent(begin)).ceilDiv(findExtent(step))));
  return trips;
}

/// Returns how often `op` runs in one call.
static uint64_t estimateRuns(Operation *op) {
  uint64_t runs = 1;
  while (!isa<FunctionOpInterface>(op = op->getParentOp())) {
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      runs = llvm::SaturatingMultiply(runs, estimateLoop(loop));
    else if (isa<linalg::LinalgOp>(op))
      runs = llvm::SaturatingMultiply<uint64_t>(
          runs, estimate(multiplyAll(findLoopExtents(op))));
  }
  return runs;
}

/// An op that takes a vector, or gives one or a scalar, touches only that much.
static uint64_t estimateTouched(Operation *op, Value buffer) {
  Type element = getElementTypeOrSelf(buffer);
  if (!isStorableElement(element) ||
      !cast<ShapedType>(buffer.getType()).hasRank())
    return 0;
  if (op->getNumRegions() != 0 || isa<CallOpInterface>(op))
    return estimateBytes(buffer);
  for (Type type :
       llvm::concat<Type>(op->getResultTypes(), op->getOperandTypes())) {
    if (auto vector = dyn_cast<VectorType>(type))
      return vector.getNumElements() * getElementBytes(element);
    if (type == element)
      return getElementBytes(element);
  }
  return estimateBytes(buffer);
}

static unsigned countPasses(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return structured.payloadUsesValueFromOperand(&use) +
           structured.isDpsInit(&use);
  if (!isa<MemoryEffectOpInterface>(op))
    return 1;
  return hasEffect<MemoryEffects::Read>(op, use.get()) +
         hasEffect<MemoryEffects::Write>(op, use.get());
}

uint64_t exg::estimateTraffic(const BufferAliases &aliases,
                              const BufferAliases::Root &root) {
  DenseSet<Operation *> accesses(llvm::from_range, root.accesses);
  uint64_t traffic = 0;
  for (Value alias : root.aliases) {
    for (OpOperand &use : alias.getUses()) {
      Operation *op = use.getOwner();
      if (!accesses.contains(op))
        continue;
      uint64_t bytes = estimateTouched(op, alias) * countPasses(use);
      traffic = llvm::SaturatingAdd<uint64_t>(
          traffic, llvm::SaturatingMultiply(bytes, estimateRuns(op)) /
                       aliases.getRootsOf(alias).size());
    }
  }
  return traffic;
}
