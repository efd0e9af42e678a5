//===- Widenings.cpp - Keeping narrow tensors narrow ----------------------===//
//
// A widening is moved down to where its elements are used, so that only the
// narrow tensor lies in memory. A generic takes it into its body. A view or a
// pad is applied to the narrow tensor instead:
//
//   %w = dequantize %q                  %t = reshape %q
//   %t = reshape %w              =>     %y = generic { %x * dequantize %t }
//   %y = generic { %x * %t }
//
//===----------------------------------------------------------------------===//

#include "Analysis/Indexing.h"
#include "Analysis/Quantized.h"
#include "Analysis/Widening.h"
#include "Transforms/BodyEditor.h"
#include "Transforms/Gathers.h"
#include "Transforms/Simplify/Patterns.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

using Indices = SmallVector<AffineExpr>;

/// Returns where the widening's loops lie if its result is read at `access`.
static LoopMapping mapLoopsAt(const Widening &widening, AffineMap access) {
  return mapLoops(LoopNest::get(widening.op)->getLoopsAt(access).getResults());
}

/// Returns where `input` is read for each element of the result.
static AffineMap getOwnAccess(OpOperand &input) {
  Operation *op = input.getOwner();
  return getAccess(
      input, AffineMap::getMultiDimIdentityMap(shapeOf(op->getResult(0)).size(),
                                               op->getContext()));
}

/// As scalars, a constant scale and zero point can be reasoned about.
static LogicalResult inlineConstants(linalg::GenericOp op,
                                     PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    SplatElementsAttr splat;
    if (!matchPattern(input->get(), m_Constant(&splat)) ||
        !readsElements(*input) || op->getNumResults() != 1 ||
        !Widening::find(op.getResult(0)))
      continue;
    rewriter.replaceAllUsesWith(
        op.getMatchingBlockArgument(input),
        arith::ConstantOp::create(rewriter, op.getLoc(),
                                  splat.getSplatValue<TypedAttr>()));
    return success();
  }
  return failure();
}

static LogicalResult widenInReader(linalg::GenericOp op,
                                   PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    std::optional<Widening> widening = Widening::find(input->get());
    if (!widening || !readsElements(*input))
      continue;
    Extents loops = findLoopExtents(op);
    Value element = op.getMatchingBlockArgument(input);
    LoopMapping mapping =
        mapLoopsAt(*widening, op.getMatchingIndexingMap(input));
    rewriter.modifyOpInPlace(op, [&] {
      BodyEditor body(op);

      body.setInsertionPointToStart(op.getBody());
      element.replaceAllUsesWith(body.take(widening->getElement(), mapping));
      body.finish(loops);
    });
    return success();
  }
  return failure();
}

static LogicalResult widenElement(tensor::ExtractOp op,
                                  PatternRewriter &rewriter) {
  std::optional<Widening> widening = Widening::find(op.getTensor());
  if (!widening)
    return failure();
  auto evaluate = [&](AffineMap map) {
    return *affine::expandAffineMap(rewriter, op.getLoc(), map,
                                    op.getIndices());
  };
  linalg::GenericOp source = widening->op;
  IRMapping values;
  for (OpOperand *input : source.getDpsInputOperands()) {
    Value element = input->get();
    if (isa<TensorType>(element.getType()))
      element = tensor::ExtractOp::create(rewriter, op.getLoc(), element,
                                          evaluate(getOwnAccess(*input)));
    values.map(source.getMatchingBlockArgument(input), element);
  }
  auto loops = evaluate(LoopNest::get(source)->getLoopsAt(
      rewriter.getMultiDimIdentityMap(op.getIndices().size())));
  for (Operation &step : source.getBody()->without_terminator()) {
    if (auto loop = dyn_cast<linalg::IndexOp>(step))
      values.map(loop, loops[loop.getDim()]);
    else
      rewriter.clone(step, values);
  }
  rewriter.replaceOp(op, values.lookupOrDefault(widening->getElement()));
  return success();
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// Returns the indices in the source of `view` for each element of its result.
/// One that is not linear is a symbol.
static AffineMap findSourceIndices(Operation *view) {
  Builder builder(view);
  auto identity =
      builder.getMultiDimIdentityMap(shapeOf(view->getResult(0)).size());
  if (isLinearView(view))
    return getAccess(view->getOpOperand(0), identity);
  Indices indices(shapeOf(view->getOperand(0)).size(),
                  builder.getAffineSymbolExpr(0));
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(view))
    for (auto [dim, group] :
         llvm::enumerate(collapse.getReassociationIndices()))
      if (group.size() == 1)
        indices[group.front()] = identity.getResult(dim);
  return AffineMap::get(identity.getNumDims(), 1, indices, view->getContext());
}

static bool isReadWhole(OpOperand &input) {
  auto type = cast<ShapedType>(input.getOwner()->getResult(0).getType());
  return isa<TensorType>(input.get().getType()) &&
         shapeOf(input.get()) == type.getShape() &&
         getAccess(input, getIdentityAccess(type)) == getIdentityAccess(type);
}

/// Returns the loops of `op` that the elements of its result depend on other
/// than through an input that is read whole.
static llvm::SmallBitVector findIndexedLoops(linalg::GenericOp op) {
  llvm::SmallBitVector loops(op.getNumLoops());
  for (OpOperand *input : op.getDpsInputOperands())
    if (!isReadWhole(*input))
      loops |= ~getUnusedDimsBitVector(op.getMatchingIndexingMap(input));
  for (auto loop : op.getBody()->getOps<linalg::IndexOp>())
    loops.set(loop.getDim());
  return loops;
}

template <typename View>
static LogicalResult widenAfterView(View op, PatternRewriter &rewriter) {
  std::optional<Widening> widening = Widening::find(op->getOperand(0));
  if (!widening)
    return failure();
  linalg::GenericOp source = widening->op;
  AffineMap indices = findSourceIndices(op);
  LoopMapping mapping = mapLoopsAt(*widening, indices);
  llvm::SmallBitVector indexed = findIndexedLoops(source);
  for (unsigned loop : indexed.set_bits()) {
    if (!isa<AffineSymbolExpr>(mapping.at(rewriter.getAffineDimExpr(loop))))
      continue;
    if (!isGather(op))
      return failure();
    gatherElements(rewriter, op);
    return success();
  }

  SmallVector<std::pair<Value, Value>> viewed;
  for (OpOperand *input : source.getDpsInputOperands()) {
    if (!isReadWhole(*input))
      continue;
    Operation *early = rewriter.clone(*op);
    early->setOperand(0, input->get());
    early->getResult(0).setType(
        op.getType().clone(getElementTypeOrSelf(input->get())));
    viewed.emplace_back(source.getMatchingBlockArgument(input),
                        early->getResult(0));
  }
  auto compute = [&](BodyEditor &body) {
    for (auto [argument, tensor] : viewed)
      body.substitute(argument, body.readInPlace(tensor));
    return body.take(widening->getElement(), mapping);
  };
  rewriter.replaceOp(op,
                     BodyEditor::buildElementwise(rewriter, op.getLoc(),
                                                  TensorSpec::of(op), compute));
  return success();
}

//===----------------------------------------------------------------------===//
// Pads
//===----------------------------------------------------------------------===//

/// Whether `scale` takes no steps to the zero that a pad has.
static bool keepsZero(Value scale) {
  APFloat value(0.0);
  return !scale || (matchPattern(scale, m_ConstantFloat(&value)) &&
                    value.isFinite() && !value.isNegative());
}

/// Returns the zero point as the integers have it, if it is one for all.
static Value buildPadding(OpBuilder &builder, linalg::GenericOp op,
                          const Quantized &element) {
  auto type = cast<IntegerType>(element.integer.getType());
  std::optional<int64_t> constant =
      element.zeroPoint ? getConstantIntValue(element.zeroPoint) : 0;
  if (constant) {
    bool fits = element.isUnsigned ? llvm::isUIntN(type.getWidth(), *constant)
                                   : llvm::isIntN(type.getWidth(), *constant);
    return fits ? arith::ConstantIntOp::create(
                      builder, op.getLoc(), type,
                      llvm::SignExtend64(*constant, type.getWidth()))
                : Value();
  }
  std::optional<Quantized> zero = Quantized::read(element.zeroPoint);
  auto argument = zero ? dyn_cast<BlockArgument>(zero->integer) : nullptr;
  if (!argument || argument.getOwner() != op.getBody() || zero->zeroPoint ||
      argument.getType() != type || zero->isUnsigned != element.isUnsigned)
    return nullptr;
  Value given = op.getMatchingOpOperand(argument)->get();
  auto tensor = dyn_cast<TensorType>(given.getType());
  if (!tensor)
    return given;
  return tensor.hasStaticShape() && tensor.getNumElements() == 1
             ? buildFirstElement(builder, op.getLoc(), given)
             : nullptr;
}

/// The zero that pads the reals is the zero point among the integers.
static LogicalResult widenAfterPad(tensor::PadOp op,
                                   PatternRewriter &rewriter) {
  std::optional<Widening> widening = Widening::find(op.getSource());
  if (!widening || !isUniformPad(op) || !op.getHigh().empty())
    return failure();
  linalg::GenericOp source = widening->op;
  std::optional<Quantized> element = Quantized::read(widening->getElement());
  auto integer = element ? dyn_cast<BlockArgument>(element->integer) : nullptr;
  Value zero = op.getConstantPaddingValue();
  if (!integer || integer.getOwner() != source.getBody() ||
      !keepsZero(element->scale) ||
      !(matchPattern(zero, m_Zero()) || matchPattern(zero, m_PosZeroFloat())))
    return failure();
  OpOperand *input = source.getMatchingOpOperand(integer);
  AffineMap access = getOwnAccess(*input);
  Value padding = access.isPermutation()
                      ? buildPadding(rewriter, source, *element)
                      : nullptr;
  if (!padding)
    return failure();

  Value padded = tensor::PadOp::create(
      rewriter, op.getLoc(), Type(), input->get(),
      applyPermutationMap<OpFoldResult>(access, op.getMixedLowPad()),
      applyPermutationMap<OpFoldResult>(access, op.getMixedHighPad()), padding,
      op.getNofold());
  LoopMapping mapping = mapLoopsAt(
      *widening, rewriter.getMultiDimIdentityMap(access.getNumDims()));
  auto compute = [&](BodyEditor &body) {
    body.substitute(integer, body.read(padded, access.getResults()));
    return body.take(widening->getElement(), mapping);
  };
  rewriter.replaceOp(op,
                     BodyEditor::buildElementwise(rewriter, op.getLoc(),
                                                  TensorSpec::of(op), compute));
  return success();
}

void exg::populateWideningSinking(RewritePatternSet &patterns) {
  patterns.add(inlineConstants, /*benefit=*/2)
      .add(widenInReader)
      .add(widenElement)
      .add(widenAfterView<tensor::CollapseShapeOp>)
      .add(widenAfterView<tensor::ExpandShapeOp>)
      .add(widenAfterView<tensor::ExtractSliceOp>)
      .add(widenAfterPad);
}
