//===- Sums.cpp - Accumulators that only gather terms ---------------------===//
//
// The search follows the accumulator forward through the body. Every use must
// be a step that passes it on exactly once, with other terms added, and the
// chain must end in the value for the next trip.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Sums.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the result that is the value of `use` plus other terms, if any.
static Value findContinuation(OpOperand &use) {
  Operation *op = use.getOwner();
  unsigned position = use.getOperandNumber();
  auto resultIf = [&](bool matches) -> Value {
    return matches ? op->getResult(0) : Value();
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddFOp, arith::SelectOp>(
          [&](auto) { return resultIf(true); })
      .Case([&](arith::SubFOp) { return resultIf(position == 0); })
      .Case<math::FmaOp, vector::FMAOp>(
          [&](auto) { return resultIf(position == 2); })
      .Case([&](scf::ForOp loop) -> Value {
        OpResult result = loop.getTiedLoopResult(&use);
        return Sum::find(loop, result.getResultNumber()) ? result : Value();
      })
      .Default(Value());
}

/// `next` is what `accumulator` holds in the next trip.
static std::optional<Sum> follow(Value accumulator, OpOperand &next) {
  if (!getElementTypeOrSelf(accumulator).isFloat() ||
      isa<TensorType>(accumulator.getType()))
    return std::nullopt;
  Sum sum;
  sum.values.insert(accumulator);
  for (size_t visited = 0; visited < sum.values.size(); ++visited) {
    for (OpOperand &use : sum.values[visited].getUses()) {
      if (&use == &next)
        continue;
      Value continuation = findContinuation(use);
      if (!continuation ||
          continuation.getParentBlock() != accumulator.getParentBlock())
        return std::nullopt;
      sum.steps.insert(use.getOwner());
      sum.values.insert(continuation);
    }
  }
  // No step may drop the accumulator, or count it twice.
  auto keepsOnce = [&](Operation *step) {
    return llvm::count_if(step->getOperands(), [&](Value operand) {
             return sum.values.contains(operand);
           }) == (isa<arith::SelectOp>(step) ? 2 : 1);
  };
  if (sum.steps.empty() || !sum.values.contains(next.get()) ||
      !llvm::all_of(sum.steps, keepsOnce))
    return std::nullopt;
  return sum;
}

std::optional<Sum> Sum::find(linalg::GenericOp op, unsigned position) {
  if (op.getNumReductionLoops() == 0)
    return std::nullopt;
  return follow(op.getRegionOutputArgs()[position],
                op.getBody()->getTerminator()->getOpOperand(position));
}

std::optional<Sum> Sum::find(scf::ForOp loop, unsigned position) {
  return follow(loop.getRegionIterArg(position),
                loop.getBody()->getTerminator()->getOpOperand(position));
}

Operation *exg::findAssociativeCombiner(linalg::GenericOp reduction) {
  if (reduction.getNumResults() != 1)
    return nullptr;
  Value accumulator = reduction.getRegionOutputArgs().front();
  Operation *combiner =
      reduction.getBody()->back().getOperand(0).getDefiningOp();
  bool matches = combiner && accumulator.hasOneUse() &&
                 *accumulator.user_begin() == combiner &&
                 !accumulator.getType().isIndex() &&
                 linalg::getCombinerOpKind(combiner) &&
                 arith::getNeutralElement(combiner);
  return matches ? combiner : nullptr;
}
