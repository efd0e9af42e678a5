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
// The samples are several times as many as the pixels. So a large image is
// taken in *bands* of a few rows of tiles, whose samples stay in the cache.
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
using Values = SmallVector<Value>;

namespace {
/// An index that lies in the image. If the one that was wanted may not,
/// `weight` is 1 or 0 to say whether it does.
struct Place {
  Value index, weight;
};

class WinogradBuilder : public ImplicitLocOpBuilder {
public:
  explicit WinogradBuilder(const WinogradChoice &choice)
      : ImplicitLocOpBuilder(choice.convolution.op->getLoc(),
                             choice.convolution.op),
        op(choice.convolution.op), choice(choice), matrices(choice.matrices),
        rank(shapeOf(op.getResult(0)).size()), rowDim(rank - 3) {}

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
  Value buildIndex(const Extent &extent) {
    return buildExtent(*this, getLoc(), extent);
  }
  Value merge(Value tensor, int64_t first);
  Value combine(ArrayRef<double> weights, ValueRange elements);
  Values transform(const Matrix &matrix, ValueRange samples);
  Values buildForEach(ArrayRef<Extent> shape, ArrayRef<IndexedTensor> inputs,
                      size_t numResults,
                      function_ref<Values(ValueRange)> compute);
  Place locate(int64_t dim, Value first, int64_t offset);
  Values readSamples(Value firstRow);
  Value transformInput(Value firstRow);
  Value multiply(Value samples);
  Value transformOutput(Value products, Value firstRow, Value tiles);
  Value buildTiles();
  void lookThroughPad();
  Value buildIsSafe();
  Value buildDirect(const TensorSpec &padded);

  linalg::GenericOp op;
  const WinogradChoice &choice;
  const WinogradMatrices &matrices;
  int64_t rank, rowDim;
  /// What is left of the image without its zeros, and how many precede it.
  Value image;
  Shape before;
  /// The shape of the result in tiles, and of one band of that.
  Extents tiled, band;
};
} // namespace

/// Returns the groups of `rank` dimensions in which only `first` has company.
static SmallVector<ReassociationIndices> groupTwo(int64_t rank, int64_t first) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim : llvm::seq(rank))
    (dim == first + 1 ? groups.back() : groups.emplace_back()).push_back(dim);
  return groups;
}

/// Makes one dimension of `first` and the next.
Value WinogradBuilder::merge(Value tensor, int64_t first) {
  return tensor::CollapseShapeOp::create(
      *this, tensor, groupTwo(shapeOf(tensor).size(), first));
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

/// Applies `matrix` to the columns and then to the rows of a square of
/// `samples`, which are given row by row.
Values WinogradBuilder::transform(const Matrix &matrix, ValueRange samples) {
  Values square = samples;
  // Each round leaves the square transposed.
  for (int64_t lines :
       {matrices.samples, static_cast<int64_t>(matrix.size())}) {
    Values next;
    for (ArrayRef<double> weights : matrix)
      for (int64_t line : llvm::seq(lines))
        next.push_back(
            combine(weights, ValueRange(square).slice(line * matrices.samples,
                                                      matrices.samples)));
    square = std::move(next);
  }
  return square;
}

/// Builds one kernel for all results, so that each sample is read once.
Values WinogradBuilder::buildForEach(ArrayRef<Extent> shape,
                                     ArrayRef<IndexedTensor> inputs,
                                     size_t numResults,
                                     function_ref<Values(ValueRange)> compute) {
  SmallVector<IndexedTensor> inits(
      numResults, {buildEmpty(*this, getLoc(), getTensorType(shape)),
                   getLoops(getContext(), 0, rank)});
  return buildGeneric(*this, rank, inputs, inits,
                      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
                        InsertionGuard guard(*this);
                        restoreInsertionPoint(body.saveInsertionPoint());
                        return compute(elements.take_front(inputs.size()));
                      });
}

//===----------------------------------------------------------------------===//
// One band
//===----------------------------------------------------------------------===//

/// Finds `first + offset` of the padded image along `dim`.
Place WinogradBuilder::locate(int64_t dim, Value first, int64_t offset) {
  Extent size = findExtent(image, dim);
  Extent lastFirst = dim < rowDim
                         ? findExtent(choice.convolution.image->get(), dim) - 1
                         : (tiled[dim] - 1) * matrices.results;
  offset -= before[dim];
  Value index = createOrFold<arith::AddIOp>(first, buildIndex(offset));
  if (offset >= 0 && (size - 1 - lastFirst - offset).isNatural())
    return {index, nullptr};
  Value last = buildIndex(size - 1);
  Value isInside =
      arith::CmpIOp::create(*this, arith::CmpIPredicate::ule, index, last);
  Value one = buildConstant(1), zero = buildConstant(0);
  return {arith::MinUIOp::create(*this, index, last),
          arith::SelectOp::create(*this, isInside, one, zero)};
}

/// Builds the pixels of a tile in the body of a generic over a band. The image
/// is finite here, so a product can stand in for its padding, at less cost than
/// a choice.
Values WinogradBuilder::readSamples(Value firstRow) {
  Values at;
  for (int64_t dim : llvm::seq(rank))
    at.push_back(linalg::IndexOp::create(*this, dim));
  at[rowDim] = createOrFold<arith::AddIOp>(at[rowDim], firstRow);
  std::array<SmallVector<Place>, 2> sides;
  for (auto [side, places] : llvm::enumerate(sides)) {
    Value first = arith::MulIOp::create(*this, at[rowDim + side],
                                        buildIndex(matrices.results));
    for (int64_t sample : llvm::seq(matrices.samples))
      places.push_back(locate(rowDim + side, first, sample));
  }
  Place plane = locate(rowDim - 1, at[rowDim - 1], 0);
  at[rowDim - 1] = plane.index;

  auto weigh = [&](Value value, Value weight) -> Value {
    if (!value || !weight)
      return value ? value : weight;
    return arith::MulFOp::create(*this, value, weight,
                                 arith::FastMathFlags::contract);
  };
  Values samples;
  for (const Place &row : sides[0]) {
    for (const Place &column : sides[1]) {
      at[rowDim] = row.index;
      at[rowDim + 1] = column.index;
      Value weight = weigh(weigh(plane.weight, row.weight), column.weight);
      samples.push_back(
          weigh(tensor::ExtractOp::create(*this, image, at), weight));
    }
  }
  return samples;
}

/// Returns `[sample, batch, depth, tile's row, tile's column, channel]`.
Value WinogradBuilder::transformInput(Value firstRow) {
  Extents shape = findShape(choice.convolution.image->get());
  std::copy_n(&band[rowDim], 2, &shape[rowDim]);
  int64_t count = matrices.samples * matrices.samples;
  Values samples = buildForEach(shape, {}, count, [&](ValueRange) {
    return transform(matrices.input, readSamples(firstRow));
  });
  shape.insert(shape.begin(), count);
  Value stack = buildEmpty(*this, getLoc(), getTensorType(shape));
  for (auto [number, sample] : llvm::enumerate(samples))
    stack = UnitSlice(*this, getLoc(), getTensorType(shape))
                .narrow(0, {getIndexAttr(number)})
                .insert(*this, getLoc(), sample, stack);
  return stack;
}

Value WinogradBuilder::multiply(Value samples) {
  Value filter = arith::ConstantOp::create(
      *this, cast<TypedAttr>(choice.transformedFilter));
  Extents shape = band;
  shape.insert(shape.begin(), findExtent(samples, 0));
  Extents merged = shape;
  merged[rowDim + 1] = band[rowDim] * band[rowDim + 1];
  merged.erase(&merged[rowDim + 2]);

  Indices loops = getLoops(getContext(), 0, rank), data = loops;
  AffineExpr tap = getAffineDimExpr(rank), channel = getAffineDimExpr(rank + 1);
  data[rowDim] = data[rowDim] + tap;
  data.back() = channel;
  Value products = buildAccumulation(
      *this, rank + 2,
      {{merge(samples, rowDim + 1), data},
       {filter, {loops.front(), tap, channel, loops.back()}}},
      {buildZeros(merged), loops},
      [](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        return arith::AddFOp::create(
            body, elements[2],
            arith::MulFOp::create(body, elements[0], elements[1]));
      });
  return tensor::ExpandShapeOp::create(
      *this, getTensorType(shape).type, products,
      groupTwo(rank + 1, rowDim + 1),
      UnitSlice(*this, getLoc(), getTensorType(shape)).sizes);
}

/// Puts the results of a band into `tiles`, in which the place within a tile
/// follows the tile's row, and its column.
Value WinogradBuilder::transformOutput(Value products, Value firstRow,
                                       Value tiles) {
  SmallVector<IndexedTensor> samples;
  for (int64_t sample : llvm::seq(matrices.samples * matrices.samples)) {
    Indices &at = samples
                      .emplace_back(IndexedTensor{
                          products, getLoops(getContext(), 0, rank)})
                      .indices;
    at.insert(at.begin(), getAffineConstantExpr(sample));
  }
  Values results =
      buildForEach(band, samples, matrices.results * matrices.results,
                   [&](ValueRange elements) {
                     return transform(matrices.output, elements);
                   });
  for (auto [number, result] : llvm::enumerate(results)) {
    UnitSlice place(*this, getLoc(), TensorSpec::of(tiles));
    place.offsets[rowDim] = getAsOpFoldResult(firstRow);
    place.sizes[rowDim] = buildSize(*this, getLoc(), band[rowDim]);
    place.narrow(rowDim + 1, {getIndexAttr(number / matrices.results)})
        .narrow(rowDim + 3, {getIndexAttr(number % matrices.results)});
    tiles = place.insert(*this, getLoc(), result, tiles);
  }
  return tiles;
}

//===----------------------------------------------------------------------===//
// The whole image
//===----------------------------------------------------------------------===//

Value WinogradBuilder::buildTiles() {
  Extents shape = tiled;
  for (int64_t dim : {rowDim + 2, rowDim + 1})
    shape.insert(shape.begin() + dim, matrices.results);
  Value tiles = buildEmpty(*this, getLoc(), getTensorType(shape));
  auto buildBand = [&](Value firstRow, ValueRange carried) {
    return Values{transformOutput(multiply(transformInput(firstRow)), firstRow,
                                  carried.front())};
  };
  Value zero = buildIndex(0);
  if (choice.bandRows) {
    Value end = buildIndex(tiled[rowDim]), step = buildIndex(*choice.bandRows);
    tiles = buildCountedLoop(*this, getLoc(), zero, end, step, tiles, buildBand)
                .front();
  } else {
    tiles = buildBand(zero, tiles).front();
  }
  return merge(merge(tiles, rowDim + 2), rowDim);
}

/// Builds whether the largest magnitude, which may be NaN, is below the limit.
/// Magnitudes order as their bits do, and integers compare faster.
Value WinogradBuilder::buildIsSafe() {
  auto getMagnitude = [](ImplicitLocOpBuilder &builder, Value x) -> Value {
    return arith::BitcastOp::create(builder, builder.getI32Type(),
                                    math::AbsFOp::create(builder, x));
  };
  Value zero =
      buildFill(*this, getLoc(), RankedTensorType::get({}, getI32Type()),
                arith::ConstantIntOp::create(*this, 0, 32));
  Value largest = buildAccumulation(
      *this, rank, {{image, getLoops(getContext(), 0, rank)}}, {zero, {}},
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

/// A padding of zeros becomes part of that which completes the tiles. Only what
/// is known to have a pixel can be read with clamped indices.
void WinogradBuilder::lookThroughPad() {
  image = choice.convolution.image->get();
  before.assign(rank, 0);
  auto pad = image.getDefiningOp<tensor::PadOp>();
  if (!pad || !isUniformPad(pad) || !pad.getHigh().empty() ||
      !matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat()) ||
      pad.getPaddedDims().test(0) || pad.getPaddedDims().test(rank - 1))
    return;
  for (auto [source, padded, result] :
       llvm::zip_equal(findShape(pad.getSource()), findShape(pad),
                       findShape(op.getResult(0))))
    if (source != padded && !(source - 1).isNatural() &&
        !(source - result).isNatural())
      return;
  image = pad.getSource();
  before.assign(pad.getStaticLow());
}

Value WinogradBuilder::build() {
  lookThroughPad();
  TensorSpec type = TensorSpec::of(op.getResult(0));
  tiled = type.shape;
  for (int64_t dim : {rowDim, rowDim + 1})
    tiled[dim] = tiled[dim].ceilDiv(matrices.results);
  band = tiled;
  if (choice.bandRows) {
    band[rowDim] = *choice.bandRows;
    tiled[rowDim] = tiled[rowDim].ceilDiv(*choice.bandRows) * *choice.bandRows;
  }
  Extents padded = tiled;
  for (int64_t dim : {rowDim, rowDim + 1})
    padded[dim] = padded[dim] * matrices.results;

  auto branch = IfOp::create(*this, getTensorType(padded).type, buildIsSafe());
  createBlock(&branch.getThenRegion());
  YieldOp::create(*this, buildTiles());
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
