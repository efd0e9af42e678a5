//===- StepCounts.cpp - Roughly how long an op may run --------------------===//

#include "CodeGen/Lowering/StepCounts.h"

#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace mlir::exg;

/// Looks back through at most `depth` ops and loop counters.
static ConstantIntRanges inferRange(OpFoldResult number, unsigned depth = 8) {
  if (auto constant = dyn_cast<Attribute>(number))
    return ConstantIntRanges::constant(cast<IntegerAttr>(constant).getValue());
  auto value = cast<Value>(number);
  auto range = ConstantIntRanges::maxRange(getBitWidth(value.getType()));
  if (depth == 0)
    return range;
  if (auto loop =
          dyn_cast<LoopLikeOpInterface>(value.getParentBlock()->getParentOp());
      loop && loop.getSingleInductionVar() == value) {
    APInt first = inferRange(*loop.getSingleLowerBound(), depth - 1).smin();
    APInt end = inferRange(*loop.getSingleUpperBound(), depth - 1).smax();
    return first.slt(end) ? ConstantIntRanges::fromSigned(first, end - 1)
                          : range;
  }
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (!op ||
      !llvm::all_of(op->getOperandTypes(), std::mem_fn(&Type::isIntOrIndex)))
    return range;
  op.inferResultRanges(llvm::map_to_vector(op->getOperands(),
                                           [&](Value operand) {
                                             return inferRange(operand,
                                                               depth - 1);
                                           }),
                       [&](Value result, const ConstantIntRanges &inferred) {
                         if (result == value)
                           range = inferred;
                       });
  return range;
}

/// Returns the most that `end` lies beyond `begin`.
static uint64_t boundDistance(Value begin, Value end) {
  // A block of a longer loop.
  if (auto least = end.getDefiningOp<arith::MinSIOp>())
    return std::min(boundDistance(begin, least.getLhs()),
                    boundDistance(begin, least.getRhs()));
  if (auto sum = end.getDefiningOp<arith::AddIOp>();
      sum && sum.getLhs() == begin)
    return inferRange(sum.getRhs()).umax().getLimitedValue();
  APInt first = inferRange(begin).smin(), last = inferRange(end).smax();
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
    return 1 + getByteSize(copy.getSource().getType()) / kCopiedBytesPerStep;
  if (op->getNumRegions() == 0)
    return 1;
  return llvm::SaturatingMultiply(boundTrips(op), countOneTrip(op));
}
