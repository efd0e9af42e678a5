//===- ZeroPoints.cpp - Products of bytes without zero points -------------===//
//
// Over K terms,
//
//   sum of (a - y) * (w - z) = sum of a * w - y * W - z * (A - K * y)
//
// where A and W are the sums of a and of w. All but the first part becomes the
// value that the product starts from. W is a constant if the weights are. The
// equation holds in wrapping arithmetic, so the result is the same bit for bit.
//
// To flip the top bit of a byte takes it from signed to unsigned or back, and
// moves its zero point by 128. So any product can have the signs that the
// target's instructions want.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/ZeroPoints.h"

#include "Analysis/Quantized.h"
#include "Analysis/RegisterTiling.h"
#include "Transforms/BodyEditor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct Factor : Quantized {
  /// Whether there is a zero point once the sign is as planned.
  bool hasZeroPoint() const {
    return flips ? !isCancelledByFlip() : zeroPoint != nullptr;
  }
  int64_t getFlipOffset() const { return isUnsigned ? -128 : 128; }
  bool isCancelledByFlip() const {
    return zeroPoint && getConstantIntValue(zeroPoint) == -getFlipOffset();
  }

  /// What is known of the integer alone.
  Contraction::Factor bytes;
  bool flips = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// Whether `scalar`, in the body of `op`, is a zero or an input of zeros.
static bool isZero(linalg::GenericOp op, Value scalar) {
  if (auto input = dyn_cast<BlockArgument>(scalar);
      input && input.getOwner() == op.getBody())
    scalar = op.getMatchingOpOperand(input)->get();
  return matchPattern(scalar, m_Zero());
}

static void chooseSigns(const Contraction &product, Factor &left,
                        Factor &right) {
  TargetDescription target = TargetDescription::of(product.op);
  if (target.dotBytes == 0 || target.canDot(left.isUnsigned, right.isUnsigned))
    return;
  std::optional<RegisterTiling> tiling =
      RegisterTiling::choose(product.op, target);
  if (!tiling)
    return;
  bool isLeftWeights = llvm::is_contained(left.bytes.inputs, tiling->weights);
  Factor &weights = isLeftWeights ? left : right;
  Factor &data = isLeftWeights ? right : left;
  // A new zero point of the data needs only the sum of the weights.
  (weights.isCancelledByFlip() ? weights : data).flips = true;
}

/// Whether the sum of `factor` is a constant, or a small part of the work.
static bool isCheapToSum(const Contraction &product, const Factor &factor,
                         const ConstantArguments &constants) {
  constexpr double kMinReuse = 4;
  double reuse = 1;
  for (auto [loop, extent] : llvm::enumerate(product.nest.getExtents()))
    reuse *=
        factor.bytes.loops.test(loop) || product.isDepth(loop) ? 1 : extent;
  return reuse >= kMinReuse ||
         (isa<BlockArgument>(factor.integer) &&
          factor.bytes.inputs.size() == 1 &&
          constants.isConstant(factor.bytes.inputs.front()->get()));
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

/// Builds the other sign's form of `factor` in the body of its product.
static void flip(BodyEditor &body, Factor &factor) {
  Value moved = arith::ConstantIntOp::create(body, factor.getFlipOffset(), 32);
  if (!factor.hasZeroPoint())
    factor.zeroPoint = nullptr;
  else
    factor.zeroPoint =
        factor.zeroPoint
            ? body.createOrFold<arith::AddIOp>(factor.zeroPoint, moved)
            : moved;
  Value bytes = arith::XOrIOp::create(
      body, factor.integer, arith::ConstantIntOp::create(body, INT8_MIN, 8));
  factor.extended =
      factor.isUnsigned
          ? Value(arith::ExtSIOp::create(body, body.getI32Type(), bytes))
          : Value(arith::ExtUIOp::create(body, body.getI32Type(), bytes));
}

/// Builds the sums of `factor` along the depth. Returns them with their indices
/// in the loops of `product`.
static IndexedTensor buildSums(SequenceBuilder &builder,
                               const Contraction &product,
                               const Factor &factor) {
  linalg::GenericOp op = product.op;
  ArrayRef<Extent> extents = product.nest.getExactExtents();
  // The result's order keeps the sums of neighbouring results together.
  SmallVector<AffineExpr> kept = llvm::filter_to_vector(
      op.getIndexingMapsArray().back().getResults(), [&](AffineExpr index) {
        auto loop = dyn_cast<AffineDimExpr>(index);
        return loop && factor.bytes.loops.test(loop.getPosition());
      });
  SmallVector<AffineExpr> all = kept;
  for (unsigned loop : product.nest.getReductionLoops())
    all.push_back(builder.getAffineDimExpr(loop));
  Extents loops = llvm::map_to_vector(all, [&](AffineExpr loop) {
    return extents[cast<AffineDimExpr>(loop).getPosition()];
  });
  LoopMapping mapping =
      mapToIndices(AffineMap::get(extents.size(), 0, all, op.getContext()));

  TensorSpec type(ArrayRef<Extent>(loops).take_front(kept.size()),
                  builder.getI32Type());
  Value zeros =
      type.type.hasStaticShape()
          ? arith::ConstantOp::create(builder, builder.getZeroAttr(type.type))
          : buildInit(builder, ElementwiseKind::Add, type);
  Value sums =
      BodyEditor::build(builder, op.getLoc(), loops,
                        {zeros, getLoops(op.getContext(), 0, kept.size())},
                        [&](BodyEditor &body, Value sum) {
                          return arith::AddIOp::create(
                              body, sum, body.take(factor.extended, mapping));
                        });
  return {sums, kept};
}

/// Builds what the product starts from once it has no zero points.
static Value buildStart(const Contraction &product, const Factor &left,
                        const Factor &right) {
  linalg::GenericOp op = product.op;
  OpBuilder outside(op);
  SequenceBuilder builder(op, outside);
  SmallVector<std::pair<Value, IndexedTensor>, 2> corrections;
  for (auto [own, other] : {std::tie(left, right), std::tie(right, left)})
    if (own.zeroPoint)
      corrections.emplace_back(own.zeroPoint,
                               buildSums(builder, product, other));

  LoopMapping mapping = mapToIndices(op.getIndexingMapsArray().back());
  auto compute = [&](BodyEditor &body) {
    Value start = body.readInPlace(op.getDpsInits().front());
    Value constant = arith::ConstantIntOp::create(
        body, llvm::SignExtend64<32>(*product.countTerms()), 32);
    for (auto &[zeroPoint, sums] : corrections) {
      for (AffineExpr &index : sums.indices)
        index = index.replace(mapping);
      Value zero = body.take(zeroPoint, mapping);
      Value part = arith::MulIOp::create(body, zero,
                                         body.read(sums.tensor, sums.indices));
      start = arith::SubIOp::create(body, start, part);
      constant = arith::MulIOp::create(body, constant, zero);
    }
    return corrections.size() == 2
               ? arith::AddIOp::create(body, start, constant)
               : start;
  };
  return BodyEditor::buildElementwise(builder, op.getLoc(),
                                      TensorSpec::of(op.getResult(0)), compute);
}

void exg::removeZeroPoints(const Contraction &product,
                           const ConstantArguments &constants) {
  if (!isa_and_present<arith::MulIOp>(product.multiplication) ||
      !product.countTerms())
    return;
  linalg::GenericOp op = product.op;
  SmallVector<Factor, 2> factors;
  for (const Contraction::Factor &factor : product.factors) {
    std::optional<Quantized> element = Quantized::read(factor.value);
    if (!element || !element->integer.getType().isInteger(8) ||
        product.variesAlongDepth(element->zeroPoint))
      return;
    if (element->zeroPoint && isZero(op, element->zeroPoint))
      element->zeroPoint = nullptr;
    factors.push_back(
        {*element, *Contraction::Factor::read(op, element->integer)});
  }
  Factor &left = factors[0], &right = factors[1];
  chooseSigns(product, left, right);
  if ((left.hasZeroPoint() && !isCheapToSum(product, right, constants)) ||
      (right.hasZeroPoint() && !isCheapToSum(product, left, constants)))
    return;

  BodyEditor body(op);
  body.setInsertionPoint(product.multiplication);
  for (Factor &factor : factors)
    if (factor.flips)
      flip(body, factor);
  if (left.zeroPoint || right.zeroPoint)
    op.getDpsInitsMutable().assign(buildStart(product, left, right));
  product.multiplication->setOperands({left.extended, right.extended});
  body.finish(product.nest.getExactExtents());
}
