//===- Winograd.cpp - Convolutions with fewer products --------------------===//
//
// A 3x3 convolution is computed in tiles of m x m results, with (m + 2)^2
// products for each pair of channels instead of 9 m^2. The image is cut into
// overlapping tiles and transformed along both axes. For each of the (m + 2)^2
// samples, one matrix product over the channels applies the filter, which was
// transformed at compile time. A second transform gives the results.
// WinogradMatrices.h has the transforms, and WinogradChoice.h says which
// convolutions qualify.
//
// The transforms would turn an infinity into NaN, and spread it over a whole
// tile. So the direct convolution stays, for images that are not safely finite:
//
//   exg.if max(abs(image)) < limit { transform, multiply, transform }
//   else { the direct convolution }
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/Winograd.h"

#include "Analysis/Indexing.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

using Indices = SmallVector<AffineExpr>;
using Matrix = WinogradMatrices::Matrix;

namespace {
class WinogradBuilder : public ImplicitLocOpBuilder {
public:
  explicit WinogradBuilder(const WinogradChoice &choice)
      : ImplicitLocOpBuilder(choice.convolution.op->getLoc(),
                             choice.convolution.op),
        op(choice.convolution.op), choice(choice), matrices(choice.matrices) {}

  Value build();

private:
  Value buildConstant(float value) {
    return arith::ConstantOp::create(*this, getF32FloatAttr(value));
  }
  TensorSpec getTensorType(ArrayRef<Extent> shape) {
    return {shape, getF32Type()};
  }
  Value buildZeros(ArrayRef<Extent> shape) {
    return buildFill(*this, getLoc(), getTensorType(shape), buildConstant(0));
  }
  Value merge(Value tensor, int64_t first, int64_t count);
  Value combine(ArrayRef<double> weights, ValueRange elements);
  Value transform(const Matrix &matrix, Value tensor, ArrayRef<Extent> shape,
                  function_ref<Indices(Indices, int64_t)> locate,
                  int64_t newDim);
  Value transformInput(Value tensor, int64_t dim, int64_t before,
                       const Extent &extent);
  Value transformOutput(Value tensor, int64_t dim);
  Value multiply(Value tiles);
  Value buildIsSafe(Value image);
  Value buildDirect(const TensorSpec &padded);

  linalg::GenericOp op;
  const WinogradChoice &choice;
  const WinogradMatrices &matrices;
};
} // namespace

/// Makes one dimension of `count`.
Value WinogradBuilder::merge(Value tensor, int64_t first, int64_t count) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq<int64_t>(shapeOf(tensor).size()))
    (dim > first && dim < first + count ? groups.back() : groups.emplace_back())
        .push_back(dim);
  return tensor::CollapseShapeOp::create(*this, tensor, groups);
}

Value WinogradBuilder::combine(ArrayRef<double> weights, ValueRange elements) {
  constexpr auto kFusible = arith::FastMathFlags::contract;
  Value sum;
  for (auto [weight, element] : llvm::zip(weights, elements)) {
    if (weight == 0)
      continue;
    Value term = element;
    if (weight != 1)
      term =
          arith::MulFOp::create(*this, term, buildConstant(weight), kFusible);
    sum = sum ? arith::AddFOp::create(*this, sum, term, kFusible) : term;
  }
  return sum;
}

/// For each point of `shape`, applies `matrix` to the samples of `tensor` that
/// `locate` gives. The results lie along a dimension that is added as `newDim`.
/// One kernel computes them all, so each sample is read once.
Value WinogradBuilder::transform(const Matrix &matrix, Value tensor,
                                 ArrayRef<Extent> shape,
                                 function_ref<Indices(Indices, int64_t)> locate,
                                 int64_t newDim) {
  Indices loops = getLoops(getContext(), 0, shape.size());
  SmallVector<AffineMap> maps;
  for (int64_t sample : llvm::seq(matrices.samples))
    maps.push_back(
        AffineMap::get(loops.size(), 0, locate(loops, sample), getContext()));
  maps.append(matrix.size(), getMultiDimIdentityMap(loops.size()));
  SmallVector<Value> inputs(matrices.samples, tensor);
  SmallVector<Value> inits(matrix.size(),
                           buildEmpty(*this, getLoc(), getTensorType(shape)));
  auto generic = linalg::GenericOp::create(
      *this, ValueRange(inits).getTypes(), inputs, inits, maps,
      SmallVector<utils::IteratorType>(loops.size(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange samples) {
        linalg::YieldOp::create(
            *this, llvm::map_to_vector(matrix, [&](ArrayRef<double> row) {
              return combine(row, samples);
            }));
      });

  Extents stacked(shape);
  stacked.insert(stacked.begin() + newDim, matrix.size());
  Value stack = buildEmpty(*this, getLoc(), getTensorType(stacked));
  for (OpResult result : generic.getResults())
    stack = UnitSlice(*this, getLoc(), getTensorType(stacked))
                .narrow(newDim, {getIndexAttr(result.getResultNumber())})
                .insert(*this, getLoc(), result, stack);
  return stack;
}

/// Cuts `dim` into the tiles for `extent` results, with `before` zeros in
/// front. The samples of a tile lie along a new first dimension.
Value WinogradBuilder::transformInput(Value tensor, int64_t dim, int64_t before,
                                      const Extent &extent) {
  Extents shape = findShape(tensor);
  Extent tiles = extent.ceilDiv(matrices.results);
  Extent after =
      (tiles - 1) * matrices.results + matrices.samples - before - shape[dim];
  if (before != 0 || after != 0) {
    SmallVector<OpFoldResult> low(shape.size(), getIndexAttr(0)), high = low;
    low[dim] = getIndexAttr(before);
    high[dim] = buildSize(*this, getLoc(), after);
    tensor = tensor::PadOp::create(*this, Type(), tensor, low, high,
                                   buildConstant(0));
  }
  shape[dim] = tiles;
  auto locate = [&](Indices at, int64_t sample) {
    at[dim] = at[dim] * matrices.results + sample;
    return at;
  };
  return transform(matrices.input, tensor, shape, locate, 0);
}

/// Turns the samples along the first dimension into results, and joins the
/// tiles along what is then `dim`.
Value WinogradBuilder::transformOutput(Value tensor, int64_t dim) {
  auto locate = [&](Indices at, int64_t sample) {
    at.insert(at.begin(), getAffineConstantExpr(sample));
    return at;
  };
  return merge(transform(matrices.output, tensor,
                         ArrayRef<Extent>(findShape(tensor)).drop_front(),
                         locate, dim + 1),
               dim, 2);
}

/// `tiles` is `[column, row, batch, tile's row, tile's column, channel]`.
Value WinogradBuilder::multiply(Value tiles) {
  Value filter = arith::ConstantOp::create(
      *this, cast<TypedAttr>(choice.transformedFilter));
  Extents shape = findShape(tiles);
  shape.back() = shapeOf(filter).back();
  Value rows = merge(merge(tiles, 2, 3), 0, 2);
  Value zeros =
      buildZeros({findExtent(rows, 0), findExtent(rows, 1), shape.back()});
  AffineExpr sample, tile, feature, channel;
  bindDims(getContext(), sample, tile, feature, channel);
  Value products = buildAccumulation(
      *this, 4,
      {{rows, {sample, tile, channel}},
       {merge(filter, 0, 2), {sample, channel, feature}}},
      {zeros, {sample, tile, feature}},
      [](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        return arith::AddFOp::create(
            body, elements[2],
            arith::MulFOp::create(body, elements[0], elements[1]));
      });
  return tensor::ExpandShapeOp::create(
      *this, getTensorType(shape).type, products,
      ArrayRef<ReassociationIndices>{{0, 1}, {2, 3, 4}, {5}},
      UnitSlice(*this, getLoc(), getTensorType(shape)).sizes);
}

/// Builds whether the largest magnitude, which may be NaN, is below the limit.
/// Magnitudes order as their bits do, and integers compare faster.
Value WinogradBuilder::buildIsSafe(Value image) {
  auto getMagnitude = [](ImplicitLocOpBuilder &builder, Value x) -> Value {
    return arith::BitcastOp::create(builder, builder.getI32Type(),
                                    math::AbsFOp::create(builder, x));
  };
  Value zero =
      buildFill(*this, getLoc(), RankedTensorType::get({}, getI32Type()),
                arith::ConstantIntOp::create(*this, 0, 32));
  Value largest = buildAccumulation(
      *this, 4, {{image, getLoops(getContext(), 0, 4)}}, {zero, {}},
      [&](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        return arith::MaxSIOp::create(body, elements[1],
                                      getMagnitude(body, elements[0]));
      });
  Value limit = getMagnitude(*this, buildConstant(choice.imageLimit));
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt,
                               buildFirstElement(*this, getLoc(), largest),
                               limit);
}

/// Builds the direct convolution, in the corner of a tensor of whole tiles.
Value WinogradBuilder::buildDirect(const TensorSpec &padded) {
  TensorSpec type = TensorSpec::of(op.getResult(0));
  Value zeros = buildFill(*this, getLoc(), type, buildConstant(0));
  IRMapping mapping;
  if (auto pad = choice.convolution.image->get().getDefiningOp<tensor::PadOp>())
    clone(*pad, mapping);
  auto direct = cast<linalg::GenericOp>(clone(*op, mapping));
  direct.setDpsInitOperand(0, zeros);
  if (type.shape == padded.shape)
    return direct.getResult(0);
  return UnitSlice(*this, getLoc(), type)
      .insert(*this, getLoc(), direct.getResult(0),
              buildEmpty(*this, getLoc(), padded));
}

Value WinogradBuilder::build() {
  // A padding of zeros becomes part of that which completes the tiles.
  Value image = choice.convolution.image->get();
  Shape before(4, 0);
  if (auto pad = image.getDefiningOp<tensor::PadOp>();
      pad && isUniformPad(pad) &&
      matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat()) &&
      !pad.getPaddedDims().test(0) && !pad.getPaddedDims().test(3)) {
    image = pad.getSource();
    before.assign(pad.getStaticLow());
  }

  TensorSpec type = TensorSpec::of(op.getResult(0));
  Extents padded = type.shape;
  for (int64_t dim : {1, 2})
    padded[dim] = padded[dim].ceilDiv(matrices.results) * matrices.results;
  auto branch =
      IfOp::create(*this, getTensorType(padded).type, buildIsSafe(image));
  createBlock(&branch.getThenRegion());
  Value tiles = transformInput(image, 1, before[1], type.shape[1]);
  tiles = transformInput(tiles, 3, before[2], type.shape[2]);
  YieldOp::create(*this,
                  transformOutput(transformOutput(multiply(tiles), 3), 1));
  createBlock(&branch.getElseRegion());
  YieldOp::create(*this, buildDirect(getTensorType(padded)));

  setInsertionPointAfter(branch);
  Value sums = UnitSlice(*this, getLoc(), type)
                   .extract(*this, getLoc(), type.type, branch.getResult(0));
  return buildElementwise(
      *this, getLoc(), type, {op.getDpsInits().front(), sums},
      [&](OpBuilder &body, ValueRange terms) -> Value {
        return arith::AddFOp::create(body, getLoc(), terms[0], terms[1]);
      });
}

void exg::applyWinograd(const WinogradChoice &choice) {
  linalg::GenericOp op = choice.convolution.op;
  IRRewriter(op).replaceOp(op, WinogradBuilder(choice).build());
}
