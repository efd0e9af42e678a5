//===- ProductData.cpp - Preparing the data of a product ------------------===//

#include "Transforms/Layout/ProductData.h"

#include "Analysis/Estimates.h"
#include "IR/Sizes.h"
#include "Transforms/BodyEditor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether `factor` depends on the loops only through the indices of `main`.
static bool followsIndicesOf(linalg::GenericOp op,
                             const Contraction::Factor &factor,
                             OpOperand *main) {
  AffineMap map = op.getMatchingIndexingMap(main);
  llvm::SmallBitVector free = factor.loops;
  for (AffineExpr index : map.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      free.reset(loop.getPosition());
  if (free.none())
    return selectsDims(map);
  return !op.hasIndexSemantics() && factor.inputs.size() == 1;
}

void exg::widenDataAhead(const Contraction &product, ScratchBudget &budget) {
  linalg::GenericOp op = product.op;
  if (!isa_and_present<arith::MulFOp>(product.multiplication) ||
      product.isPlainSumOfProducts())
    return;
  std::optional<RegisterTiling> tiling =
      RegisterTiling::choose(op, TargetDescription::of(op));
  if (!tiling || tiling->dot)
    return;
  unsigned side = product.factors[0].loops.test(tiling->columnLoop);
  const Contraction::Factor &data = product.factors[side];
  if (data.inputs.empty() || data.loops.test(tiling->columnLoop))
    return;
  OpOperand *main =
      *llvm::max_element(data.inputs, [](OpOperand *a, OpOperand *b) {
        return estimateElements(a->get()) < estimateElements(b->get());
      });
  Type wide = data.value.getType();
  TensorSpec type = TensorSpec::of(main->get()).with(wide);
  if (getElementBytes(getElementTypeOrSelf(main->get())) >=
          getElementBytes(wide) ||
      tiling->columns <= tiling->tile.columns ||
      matchPattern(main->get(), m_Constant()) ||
      !followsIndicesOf(op, data, main) || !canHaveByteSize(type.type) ||
      !budget.trySpend(estimateElements(main->get()) * getElementBytes(wide)))
    return;

  AffineMap map = op.getMatchingIndexingMap(main);
  OpBuilder builder(op);
  Value widened = BodyEditor::buildElementwise(
      builder, op.getLoc(), type, [&](BodyEditor &body) {
        body.substitute(op.getMatchingBlockArgument(main),
                        body.readInPlace(main->get()));
        return body.take(data.value, mapToIndices(map));
      });
  BodyEditor body(op);
  product.multiplication->setOperand(side,
                                     body.read(widened, map.getResults()));
  body.finish(product.nest.getExactExtents());
}

//===----------------------------------------------------------------------===//
// Quads
//===----------------------------------------------------------------------===//

namespace {
/// How the data of a dot product differ from what it needs.
struct QuadChange {
  explicit QuadChange(const DotProduct &dot);

  bool isNeeded() const {
    return missing != 0 || !isIdentityPermutation(order);
  }

  SmallVector<int64_t> order;
  /// The dimension of the quads, in the new order.
  int64_t dim;
  int64_t missing;
};
} // namespace

QuadChange::QuadChange(const DotProduct &dot) {
  OpOperand *data = dot.data.input;
  AffineMap map =
      cast<linalg::GenericOp>(data->getOwner()).getMatchingIndexingMap(data);
  ArrayRef<int64_t> shape = shapeOf(data->get());
  dim = *map.getResultPosition(getAffineDimExpr(dot.loop, map.getContext()));
  missing = llvm::mod(-shape[dim], kQuad);
  order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  if (llvm::product_of(shape.drop_front(dim + 1), 1.0) == 1)
    return;
  std::rotate(&order[dim], &order[dim] + 1, order.end());
  dim = order.size() - 1;
}

int64_t exg::countQuadBytes(const DotProduct &dot) {
  return QuadChange(dot).isNeeded() ? estimateBytes(dot.data.input->get()) : 0;
}

void exg::storeDataInQuads(const DotProduct &dot) {
  QuadChange change(dot);
  if (!change.isNeeded())
    return;
  OpOperand *input = dot.data.input;
  auto op = cast<linalg::GenericOp>(input->getOwner());
  ImplicitLocOpBuilder builder(op.getLoc(), op);

  // One pad, after the transpose, serves a convolution's window too.
  Value data = input->get();
  SmallVector<int64_t> low(change.order.size(), 0), high = low;
  Value padding = arith::ConstantIntOp::create(builder, 0, 8);
  if (auto pad = data.getDefiningOp<tensor::PadOp>();
      pad && isUniformPad(pad) && pad.getHigh().empty() &&
      pad.getConstantPaddingValue().getParentRegion() != &pad.getRegion()) {
    data = pad.getSource();
    low = applyPermutation(pad.getStaticLow(), change.order);
    high = applyPermutation(pad.getStaticHigh(), change.order);
    padding = pad.getConstantPaddingValue();
  }
  high[change.dim] += change.missing;
  if (!isIdentityPermutation(change.order))
    data = buildTranspose(builder, op.getLoc(), data, change.order);
  if (llvm::any_of(llvm::concat<int64_t>(low, high), llvm::identity()))
    data = tensor::PadOp::create(
        builder, Type(), data, getAsIndexOpFoldResult(op.getContext(), low),
        getAsIndexOpFoldResult(op.getContext(), high), padding);

  AffineMap map = op.getMatchingIndexingMap(input);
  setInput(*input, data,
           AffineMap::get(map.getNumDims(), 0,
                          applyPermutation(map.getResults(), change.order),
                          op.getContext()));
}
