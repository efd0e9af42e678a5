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
      BodyEditor body(op, rewriter.getListener());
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

/// Where the widening is to read an input instead.
using Substitutes = SmallVector<std::pair<OpOperand *, IndexedTensor>>;

/// Replaces `op` by a copy of `widening` whose loops lie at `places` in its
/// own.
static void widenAfter(Operation *op, const Widening &widening,
                       AffineMap places, const Substitutes &substitutes,
                       PatternRewriter &rewriter) {
  linalg::GenericOp source = widening.op;
  auto compute = [&](BodyEditor &body) {
    for (const auto &[input, read] : substitutes)
      body.substitute(source.getMatchingBlockArgument(input),
                      body.read(read.tensor, read.indices));
    return body.take(widening.getElement(), mapLoopsAt(widening, places));
  };
  rewriter.replaceOp(op, BodyEditor::buildElementwise(
                             rewriter, op->getLoc(),
                             TensorSpec::of(op->getResult(0)), compute));
}

/// Returns the dimensions of the result whose index the widening needs for more
/// than the indices that `isSubstituted` picks.
static llvm::SmallBitVector
findIndexedDims(linalg::GenericOp op,
                function_ref<bool(OpOperand &, AffineExpr)> isSubstituted) {
  AffineMap resultMap = op.getIndexingMapsArray().back();
  llvm::SmallBitVector dims(resultMap.getNumResults());
  for (OpOperand *input : op.getDpsInputOperands())
    for (AffineExpr index : getOwnAccess(*input).getResults())
      if (!isSubstituted(*input, index))
        dims |= ~getUnusedDimsBitVector(AffineMap::get(dims.size(), 0, index));
  for (auto loop : op.getBody()->getOps<linalg::IndexOp>())
    if (auto dim = resultMap.getResultPosition(
            getAffineDimExpr(loop.getDim(), op.getContext())))
      dims.set(*dim);
  return dims;
}

static bool isReadWhole(OpOperand &input) {
  auto type = cast<ShapedType>(input.getOwner()->getResult(0).getType());
  return isa<TensorType>(input.get().getType()) &&
         shapeOf(input.get()) == type.getShape() &&
         getAccess(input, getIdentityAccess(type)) == getIdentityAccess(type);
}

/// Returns the indices in the source of `reshape` for each element of its
/// result. One that would take a division is null.
static Indices findSourceIndices(Operation *reshape) {
  AffineMap identity = getIdentityAccess(tensorTypeOf(reshape->getResult(0)));
  if (isLinearView(reshape))
    return Indices(getAccess(reshape->getOpOperand(0), identity).getResults());
  Indices indices(shapeOf(reshape->getOperand(0)).size());
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(reshape))
    for (auto [dim, group] :
         llvm::enumerate(collapse.getReassociationIndices()))
      if (group.size() == 1)
        indices[group.front()] = identity.getResult(dim);
  return indices;
}

/// The inputs of full size are reshaped, and the others read where they are.
template <typename Reshape>
static LogicalResult widenAfterReshape(Reshape op, PatternRewriter &rewriter) {
  std::optional<Widening> widening = Widening::find(op.getSrc());
  if (!widening)
    return failure();
  Indices places = findSourceIndices(op);
  llvm::SmallBitVector indexed =
      findIndexedDims(widening->op, [](OpOperand &input, AffineExpr) {
        return isReadWhole(input);
      });
  if (llvm::any_of(indexed.set_bits(),
                   [&](unsigned dim) { return !places[dim]; }))
    return failure();
  llvm::replace(places, AffineExpr(), rewriter.getAffineConstantExpr(0));

  unsigned rank = op.getType().getRank();
  Substitutes substitutes;
  for (OpOperand *input : widening->op.getDpsInputOperands()) {
    if (!isReadWhole(*input))
      continue;
    auto early = cast<Reshape>(rewriter.clone(*op));
    early.getSrcMutable().set(input->get());
    early.getResult().setType(
        op.getType().clone(getElementTypeOrSelf(input->get())));
    substitutes.push_back({input, {early, getLoops(op.getContext(), 0, rank)}});
  }
  widenAfter(op, *widening, AffineMap::get(rank, 0, places, op.getContext()),
             substitutes, rewriter);
  return success();
}

/// Each input is sliced along the dimensions that it shares with the result.
/// Blocks and pairs stay whole, and are read from an offset on.
static LogicalResult widenAfterSlice(tensor::ExtractSliceOp op,
                                     PatternRewriter &rewriter) {
  std::optional<Widening> widening = Widening::find(op.getSource());
  if (!widening)
    return failure();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  llvm::SmallBitVector indexed =
      findIndexedDims(widening->op, [](OpOperand &, AffineExpr index) {
        return isa<AffineDimExpr>(index);
      });
  Indices inSlice, places;
  unsigned rank = 0;
  for (auto [dim, offset, stride] :
       llvm::enumerate(op.getStaticOffsets(), op.getStaticStrides())) {
    if (indexed[dim] && (ShapedType::isDynamic(offset) || stride != 1)) {
      if (!isGather(op))
        return failure();
      gatherElements(rewriter, op);
      return success();
    }
    inSlice.push_back(dropped[dim] ? rewriter.getAffineConstantExpr(0)
                                   : rewriter.getAffineDimExpr(rank++));
    places.push_back(inSlice.back() + (indexed[dim] ? offset : 0));
  }

  Substitutes substitutes;
  for (OpOperand *input : widening->op.getDpsInputOperands()) {
    if (!isa<TensorType>(input->get().getType()))
      continue;
    UnitSlice part(rewriter, op.getLoc(), TensorSpec::of(input->get()));
    Indices indices;
    for (auto [position, index] :
         llvm::enumerate(getOwnAccess(*input).getResults())) {
      auto dim = dyn_cast<AffineDimExpr>(index);
      indices.push_back(index.replaceDims(dim ? inSlice : places));
      if (!dim)
        continue;
      part.offsets[position] = op.getMixedOffsets()[dim.getPosition()];
      part.sizes[position] = op.getMixedSizes()[dim.getPosition()];
      part.strides[position] = op.getMixedStrides()[dim.getPosition()];
    }
    Value sliced = part.extract(
        rewriter, op.getLoc(), part.getType(getElementTypeOrSelf(input->get())),
        input->get());
    substitutes.push_back({input, {sliced, indices}});
  }
  widenAfter(op, *widening, AffineMap::get(rank, 0, places, op.getContext()),
             substitutes, rewriter);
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
  // The zero point is the only other input, and has one element.
  Indices first(access.getNumDims(), rewriter.getAffineConstantExpr(0));
  widenAfter(op, *widening,
             AffineMap::get(first.size(), 0, first, op.getContext()),
             {{input, {padded, Indices(access.getResults())}}}, rewriter);
  return success();
}

void exg::populateWideningSinking(RewritePatternSet &patterns) {
  patterns.add(inlineConstants, /*benefit=*/2)
      .add(widenInReader)
      .add(widenElement)
      .add(widenAfterReshape<tensor::CollapseShapeOp>)
      .add(widenAfterReshape<tensor::ExpandShapeOp>)
      .add(widenAfterSlice)
      .add(widenAfterPad);
}
