//===- StepCounts.cpp - Roughly how long an op may run --------------------===//

#include "CodeGen/Lowering/StepCounts.h"

#include "Analysis/Bounds.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the most that `end` lies beyond `begin`.
static uint64_t boundDistance(Value begin, Value end) {
  // A block of a longer loop.
  if (auto least = end.getDefiningOp<arith::MinSIOp>())
    return std::min(boundDistance(begin, least.getLhs()),
                    boundDistance(begin, least.getRhs()));
  if (auto sum = end.getDefiningOp<arith::AddIOp>();
      sum && sum.getLhs() == begin)
    return findRange(sum.getRhs()).umax().getLimitedValue();
  APInt first = findRange(begin).smin(), last = findRange(end).smax();
  return first.slt(last) ? (last - first).getLimitedValue() : 0;
}

static uint64_t boundTrips(Operation *op) {
  auto counted = dyn_cast<scf::ForOp>(op);
  if (isa<WhileOp, scf::WhileOp>(op) || (counted && counted.getUnsignedCmp()))
    return StepCounts::kUnbounded;
  // The tasks of an `scf.forall` share loops that each count in full.
  if (!counted && !isa<ForOp>(op))
    return 1;
  return llvm::divideCeil(
      boundDistance(op->getOperand(0), op->getOperand(1)),
      static_cast<uint64_t>(std::max<int64_t>(
          getConstantIntValue(op->getOperand(2)).value_or(1), 1)));
}

uint64_t StepCounts::countOneTrip(Operation *op) {
  if (auto known = trips.find(op); known != trips.end())
    return known->second;
  uint64_t steps = 1;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      steps = llvm::SaturatingAdd(steps, count(&nested));
  return trips[op] = steps;
}

uint64_t StepCounts::count(Operation *op) {
  constexpr int64_t kCopiedBytesPerStep = 16;
  if (auto call = dyn_cast<CallOp>(op))
    return callees.lookup_or(call.getCalleeAttr().getAttr(), kUnbounded);
  if (auto copy = dyn_cast<CopyOp>(op))
    return 1 + findMostBytes(copy.getSource()).value_or(kMaxBufferBytes) /
                   kCopiedBytesPerStep;
  if (op->getNumRegions() == 0)
    return 1;
  return llvm::SaturatingMultiply(boundTrips(op), countOneTrip(op));
}
