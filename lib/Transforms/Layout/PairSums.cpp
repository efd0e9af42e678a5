//===- PairSums.cpp - Weights that cannot saturate 16 bits ----------------===//
//
// Without VNNI, x86's quick instruction adds the products of two unsigned and
// two signed bytes in 16 bits, and saturates. That cannot happen if each two
// neighbouring weights have a sum of at most 128 in magnitude, since 255 * 128
// fits.
//
// Weights of seven bits always do. Those with one scale for the tensor do but
// for a few *outliers*. Each of these is replaced by zero, and its term is
// added to the value that the product starts from.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/PairSums.h"

#include "Analysis/Constants.h"
#include "IR/Marks.h"
#include "Transforms/BodyEditor.h"
#include "Transforms/Layout/ConstantSums.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the places of the first weights of the pairs that do not fit, along
/// a dimension with that `extent` and `stride`, unless there are more than
/// `most`.
static std::optional<SmallVector<int64_t>> findOutliers(ArrayRef<char> bytes,
                                                        int64_t extent,
                                                        int64_t stride,
                                                        size_t most) {
  constexpr int kMostSum = 128;
  SmallVector<int64_t> outliers;
  for (int64_t row = 0, end = bytes.size(); row < end; row += extent * stride) {
    for (int64_t first = 0; first + 1 < extent; first += 2) {
      for (int64_t at :
           llvm::seq(row + first * stride, row + (first + 1) * stride))
        if (std::abs(llvm::SignExtend32<8>(bytes[at]) +
                     llvm::SignExtend32<8>(bytes[at + stride])) > kMostSum)
          outliers.push_back(at);
      if (outliers.size() > most)
        return std::nullopt;
    }
  }
  return outliers;
}

/// Builds the term of the `weight` at `indices`, or zero for a result that does
/// not read it.
static Value buildTerm(BodyEditor &body, const DotProduct &dot,
                       ArrayRef<int64_t> indices, int64_t weight) {
  auto op = cast<linalg::GenericOp>(dot.weights.input->getOwner());
  AffineMap resultMap = op.getIndexingMapsArray().back();
  LoopMapping mapping = mapToIndices(resultMap);
  Value reads = arith::ConstantIntOp::create(body, 1, 1);
  for (auto [loop, index] : llvm::zip_equal(
           op.getMatchingIndexingMap(dot.weights.input).getResults(),
           indices)) {
    std::optional<unsigned> dim = resultMap.getResultPosition(loop);
    if (!dim) {
      mapping[loop] = body.getAffineConstantExpr(index);
      continue;
    }
    // Vectors of 32 bits compare faster, and no constant is longer.
    Value own = arith::IndexCastOp::create(body, body.getI32Type(),
                                           linalg::IndexOp::create(body, *dim));
    Value isAt =
        arith::CmpIOp::create(body, arith::CmpIPredicate::eq, own,
                              arith::ConstantIntOp::create(body, index, 32));
    reads = body.createOrFold<arith::AndIOp>(isAt, reads);
  }
  body.forgetTaken();
  Value data = body.take(dot.data.extended, mapping);
  Value term = arith::MulIOp::create(
      body, data, arith::ConstantIntOp::create(body, weight, 32));
  return arith::SelectOp::create(body, reads, term,
                                 arith::ConstantIntOp::create(body, 0, 32));
}

static void takeOutOutliers(const DotProduct &dot, ArrayRef<char> bytes,
                            ArrayRef<int64_t> outliers) {
  OpOperand *weights = dot.weights.input;
  auto op = cast<linalg::GenericOp>(weights->getOwner());
  RankedTensorType type = tensorTypeOf(weights->get());
  auto addTerms = [&](BodyEditor &body) {
    Value start = body.readInPlace(op.getDpsInits().front());
    for (int64_t at : outliers)
      start = arith::AddIOp::create(
          body, start,
          buildTerm(body, dot, delinearize(at, computeStrides(type.getShape())),
                    llvm::SignExtend64<8>(bytes[at])));
    return start;
  };
  OpBuilder builder(op);
  op.setDpsInitOperand(
      0, BodyEditor::buildElementwise(
             builder, op.getLoc(), TensorSpec::of(op.getResult(0)), addTerms));

  auto clear = [&](MutableArrayRef<char> fitting) {
    llvm::copy(bytes, fitting.begin());
    for (int64_t at : outliers)
      fitting[at] = 0;
  };
  builder.setInsertionPointAfterValue(weights->get());
  weights->set(arith::ConstantOp::create(
      builder, op.getLoc(), createResource(type, "fitting", clear)));
}

/// Returns how many outliers are worth taking out. Each costs about as much as
/// the quick instruction saves on a few quads.
static size_t countAffordableOutliers(const DotProduct &dot, int64_t depth) {
  constexpr int64_t kMostOutliers = 32, kTermsPerOutlier = 16;
  OpOperand *weights = dot.weights.input;
  // Whoever else reads the weights would need a copy of their own.
  bool isShared = llvm::any_of(weights->get().getUses(), [&](OpOperand &use) {
    return &use != weights && !getSummedOperand(use.getOwner());
  });
  return isShared || dot.isScaled()
             ? 0
             : std::min(kMostOutliers, depth / kTermsPerOutlier);
}

void exg::fitPairs(const DotProduct &dot) {
  OpOperand *weights = dot.weights.input;
  auto op = cast<linalg::GenericOp>(weights->getOwner());
  AffineMap map = op.getMatchingIndexingMap(weights);
  ElementsAttr value;
  if (TargetDescription::of(op).dots != DotInstructions::X86Pairs ||
      !selectsDims(map) || dot.weights.isUnsigned || !dot.data.isUnsigned ||
      !isa<BlockArgument>(dot.weights.integer) ||
      !matchPattern(weights->get(), m_Constant(&value)) || !hasBytes(value) ||
      value.size() > INT32_MAX)
    return;
  unsigned dim =
      *map.getResultPosition(getAffineDimExpr(dot.loop, op.getContext()));
  ArrayRef<int64_t> shape = value.getShapedType().getShape();
  int64_t depth = 1;
  for (auto [index, size] : llvm::zip_equal(map.getResults(), shape))
    depth *=
        op.getIndexingMapsArray().back().getResultPosition(index) ? 1 : size;
  SmallVector<char> scratch;
  ArrayRef<char> bytes = getBytes(value, scratch);
  std::optional<SmallVector<int64_t>> outliers =
      findOutliers(bytes, shape[dim], computeStrides(shape)[dim],
                   countAffordableOutliers(dot, depth));
  if (!outliers)
    return;
  if (!outliers->empty())
    takeOutOutliers(dot, bytes, *outliers);
  op->setAttr(kPairsFitAttrName, UnitAttr::get(op.getContext()));
}
