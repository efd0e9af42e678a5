//===- Scalarize.cpp - Counters and conditions as scalars -----------------===//
//
// TOSA has no scalars: a loop counter is a tensor<i32>. These patterns work
// back from each `tensor.extract` and compute integers in registers instead.
// Floating-point data stays in kernels, where a device can keep it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "IR/Carries.h"
#include "Transforms/Simplify/Patterns.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

static bool hasOneElement(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getNumElements() == 1;
}

/// Whether all elements of `value` are known to be one integer.
static bool isUniformInteger(Value value) {
  SplatElementsAttr splat;
  return getElementTypeOrSelf(value).isIntOrIndex() &&
         (!isa<ShapedType>(value.getType()) || hasOneElement(value.getType()) ||
          matchPattern(value, m_Constant(&splat)) || getFillValue(value));
}

template <typename Loop>
static LogicalResult scalarizeCarry(Loop loop, PatternRewriter &rewriter) {
  bool changed = false;
  for (const Carry &carry : getCarries(loop)) {
    Type type = carry.result.getType();
    if (!hasOneElement(type) || !getElementTypeOrSelf(type).isIntOrIndex())
      continue;
    retypeCarry(rewriter, carry, getElementTypeOrSelf(type), buildFirstElement,
                [&](OpBuilder &builder, Location loc, Value scalar) {
                  return buildFill(builder, loc, type, scalar);
                });
    changed = true;
  }
  return success(changed);
}

/// Rewrites a generic whose elements are all equal as a fill with one scalar
/// computation. Rewriting the generic, not its reader, does each only once.
static LogicalResult scalarizeUniform(linalg::GenericOp op,
                                      PatternRewriter &rewriter) {
  if (!isElementwise(op) || op.hasIndexSemantics() ||
      !getElementTypeOrSelf(op.getResult(0)).isIntOrIndex())
    return failure();
  SmallVector<OpOperand *> read = op.getOpOperandsMatchingBBargs();
  llvm::erase_if(read, [&](OpOperand *operand) {
    return !op.payloadUsesValueFromOperand(operand);
  });
  if (!llvm::all_of(read, [](OpOperand *operand) {
        return isUniformInteger(operand->get());
      }))
    return failure();

  rewriter.setInsertionPoint(op);
  IRMapping mapping;
  for (OpOperand *operand : read) {
    Value value = operand->get();
    if (isa<ShapedType>(value.getType()))
      value = buildFirstElement(rewriter, op.getLoc(), value);
    mapping.map(op.getMatchingBlockArgument(operand), value);
  }
  for (Operation &step : op.getBody()->without_terminator())
    rewriter.clone(step, mapping);
  Value scalar = mapping.lookupOrDefault(op.getBody()->back().getOperand(0));
  rewriter.replaceOp(op, buildFill(rewriter, op.getLoc(),
                                   TensorSpec::of(op.getResult(0)), scalar));
  return success();
}

static LogicalResult scalarizeExtract(tensor::ExtractOp op,
                                      PatternRewriter &rewriter) {
  Value tensor = op.getTensor();
  if (Value scalar = getFillValue(tensor)) {
    rewriter.replaceOp(op, scalar);
    return success();
  }
  Operation *producer = tensor.getDefiningOp();
  if (isa_and_present<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          producer) &&
      hasOneElement(tensor.getType())) {
    rewriter.replaceOp(
        op, buildFirstElement(rewriter, op.getLoc(), producer->getOperand(0)));
    return success();
  }
  auto generic = dyn_cast_if_present<linalg::GenericOp>(producer);
  return generic ? scalarizeUniform(generic, rewriter) : failure();
}

void exg::populateScalarization(RewritePatternSet &patterns) {
  patterns.add(scalarizeCarry<ForOp>)
      .add(scalarizeCarry<WhileOp>)
      .add(scalarizeExtract);
}
