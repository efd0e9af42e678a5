//===- NarrowSums.cpp - Wider accumulators for sums -----------------------===//
//
// A sum in `f16` or `bf16` soon stops growing, as its terms fall below its last
// digit. So a generic that sums in such a type gets an `f32` accumulator, and
// its result is rounded once, afterwards. A long sum that code generation could
// not split into blocks gets `f64`.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "Analysis/Sums.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::exg;

static Value convertTensor(OpBuilder &builder, Location loc, Value tensor,
                           Type element) {
  return buildElementwise(builder, loc, TensorSpec::of(tensor).with(element),
                          tensor, [&](OpBuilder &body, ValueRange elements) {
                            return convertScalarToDtype(
                                body, loc, elements.front(), element,
                                /*isUnsignedCast=*/false);
                          });
}

/// Makes `step` take and give `wide` floats. A product that only it uses
/// follows suit, since that may overflow on the way to a sum that fits.
static void widenStep(OpBuilder &builder, Operation *step, Type wide) {
  for (OpOperand &operand : step->getOpOperands()) {
    Value term = operand.get();
    if (term.getType() == wide || !term.getType().isFloat())
      continue;
    if (auto product = term.getDefiningOp<arith::MulFOp>();
        product && term.hasOneUse()) {
      widenStep(builder, product, wide);
      continue;
    }
    builder.setInsertionPoint(step);
    operand.set(arith::ExtFOp::create(builder, step->getLoc(), wide, term));
  }
  step->getResult(0).setType(wide);
}

static void widenSum(PatternRewriter &rewriter, linalg::GenericOp op,
                     OpResult result, const Sum &sum, Type wide) {
  Type narrow = getElementTypeOrSelf(result);
  OpOperand *init = op.getTiedOpOperand(result);
  rewriter.setInsertionPoint(op);
  init->set(convertTensor(rewriter, op.getLoc(), init->get(), wide));
  for (Value value : sum.values)
    value.setType(wide);
  for (Operation *step : sum.steps)
    widenStep(rewriter, step, wide);
  result.setType(init->get().getType());

  rewriter.setInsertionPointAfter(op);
  Value rounded = convertTensor(rewriter, op.getLoc(), result, narrow);
  rewriter.replaceAllUsesExcept(result, rounded, rounded.getDefiningOp());
}

static Type chooseAccumulator(linalg::GenericOp op, TensorType result) {
  // Any but a regular nest adds in memory, where it cannot be split in blocks.
  if (result.getElementType().isFloat() && !LoopNest::get(op) &&
      (op.hasDynamicShape() ||
       llvm::product_of(op.getStaticLoopRanges(), 1.0) >
           1.0 * Sum::kMaxPlainAdditions * result.getNumElements()))
    return Float64Type::get(op.getContext());
  return getComputeType(result.getElementType());
}

static LogicalResult widenNarrowSum(linalg::GenericOp op,
                                    PatternRewriter &rewriter) {

  for (OpResult result : op->getResults()) {
    Type wide = chooseAccumulator(op, cast<TensorType>(result.getType()));
    if (wide == getElementTypeOrSelf(result))
      continue;
    std::optional<Sum> sum = Sum::find(op, result.getResultNumber());
    if (!sum || llvm::any_of(sum->steps, llvm::IsaPred<scf::ForOp>))
      continue;
    rewriter.modifyOpInPlace(
        op, [&] { widenSum(rewriter, op, result, *sum, wide); });
    return success();
  }
  return failure();
}

void exg::populateNarrowSumWidening(RewritePatternSet &patterns) {
  patterns.add(widenNarrowSum);
}
