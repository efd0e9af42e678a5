//===- ResizeExpansions.cpp - Resampling an axis --------------------------===//
//
// For each result, a *tap* is one element of the input and its weight. If the
// positions and the length of the axis are constants, the filter is evaluated
// now, and leaves a few taps. Otherwise ComputedTaps.h does that in the call.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/ComputedTaps.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include <cmath>

using namespace mlir;
using namespace mlir::exg;

namespace {
struct Taps {
  explicit Taps(ResizeOp op);

  /// Both are [tap, result].
  SmallVector<int64_t> sources;
  SmallVector<double> weights;
};
} // namespace

static double weigh(ResizeOp op, double distance) {
  double whole = std::round(distance);
  double x = std::abs(distance - whole) < kRoundingError ? whole : distance;
  if (op.getKind() == ResizeKind::Linear)
    return std::max(1 - x, 0.0);
  double slope = op.getSlope().convertToDouble();
  if (x < 1)
    return ((slope + 2) * x - (slope + 3)) * x * x + 1;
  return x < 2 ? slope * (x - 1) * (x - 2) * (x - 2) : 0;
}

Taps::Taps(ResizeOp op) {
  ArrayRef<double> positions = *op.getPositions();
  double stretch = op.getStretch().convertToDouble();
  int64_t last = shapeOf(op.getInput())[op.getAxis()] - 1;
  int64_t reach = getReach(op);

  SmallVector<double> totals(positions.size(), 0);
  for (int64_t offset : llvm::seq_inclusive(1 - reach, reach)) {
    for (auto [position, total] : llvm::zip_equal(positions, totals)) {
      int64_t source = static_cast<int64_t>(std::floor(position)) + offset;
      sources.push_back(std::clamp<int64_t>(source, 0, last));
      bool isExcluded = op.getExcludeOutside() && sources.back() != source;
      weights.push_back(
          isExcluded ? 0 : weigh(op, std::abs(source - position) / stretch));
      total += weights.back();
    }
  }
  for (auto [number, weight] : llvm::enumerate(weights))
    if (double total = totals[number % totals.size()]; total != 0)
      weight /= total;
}

/// Builds the elements of `input` at `sources`, times their `weights`.
static Value buildTerms(SequenceBuilder &builder, Value input, int64_t axis,
                        Value sources, Value weights, bool mayBeZero) {
  Value elements = GatherOp::create(builder, input, sources, axis);
  Extents shape = findShape(sources);
  shape.append(tensorTypeOf(input).getRank() - axis - 1, 1);
  Value factors = builder.reshape(weights, shape);
  Value terms = builder.mul(elements, factors);
  if (!mayBeZero)
    return terms;
  Value zero = builder.constant(input, 0);
  return builder.apply(
      ElementwiseKind::Select,
      {builder.apply(ElementwiseKind::Eq, {factors, zero}), zero, terms});
}

/// `buildSome` gives the terms of `count` taps from `first` on, which have a
/// dimension for the taps unless there is one.
static Value
sumTaps(SequenceBuilder &builder, ResizeOp op,
        function_ref<Value(int64_t first, int64_t count)> buildSome) {
  // So many are separate terms, which fuse into one pass.
  constexpr int64_t kMaxUnrolledTaps = 4;
  int64_t count = 2 * getReach(op);
  if (count > kMaxUnrolledTaps)
    return ReduceOp::create(builder, ReduceKind::Sum, buildSome(0, count),
                            op.getAxis(), /*keep_dims=*/false);
  Value sum = buildSome(0, 1);
  for (int64_t tap : llvm::seq<int64_t>(1, count))
    sum = builder.add(sum, buildSome(tap, 1));
  return sum;
}

static Value interpolate(SequenceBuilder &builder, ResizeOp op) {
  Taps taps(op);
  Value input = builder.widen(op.getInput());
  int64_t size = op.getPositions()->size();
  return sumTaps(builder, op, [&](int64_t first, int64_t count) {
    Shape shape = count == 1 ? Shape{size} : Shape{count, size};
    ArrayRef<double> weights =
        ArrayRef(taps.weights).slice(first * size, count * size);
    Value sources = builder.indices(
        shape, ArrayRef(taps.sources).slice(first * size, count * size));
    return buildTerms(builder, input, op.getAxis(), sources,
                      builder.table(input, shape, weights),
                      llvm::is_contained(weights, 0));
  });
}

static Value resampleInTheCall(SequenceBuilder &builder, ResizeOp op) {
  ComputedTaps taps(builder, op);
  builder.admit().atMost(Extent::min(taps.size, 1),
                         findExtent(op.getInput(), op.getAxis()),
                         "an empty axis is resampled");
  if (op.getKind() == ResizeKind::Nearest)
    return GatherOp::create(builder, op.getInput(), taps.buildNearest(),
                            op.getAxis());
  Value input = builder.widen(op.getInput());
  auto [allSources, allWeights] = taps.build(input);
  return builder.convert(
      sumTaps(builder, op,
              [&, sources = allSources, weights = allWeights](int64_t first,
                                                              int64_t count) {
                auto take = [&](Value all) {
                  return count == 1
                             ? builder.reshape(builder.slice(all, {first, 0},
                                                             {1, taps.size}),
                                               taps.size)
                             : all;
                };
                Value taken = take(sources);
                return buildTerms(builder, input, op.getAxis(), taken,
                                  take(weights), /*mayBeZero=*/true);
              }),
      op.getType());
}

static Value pickNearest(SequenceBuilder &builder, ResizeOp op) {
  Extents shape = findShape(op.getInput()), resized = shape;
  int64_t axis = op.getAxis(), size = shapeOf(op.getInput())[axis];
  Shape sources = llvm::map_to_vector(*op.getPositions(), [&](double position) {
    return std::clamp<int64_t>(std::floor(position + 0.5), 0, size - 1);
  });
  int64_t count = sources.size(), repeats = count / size;
  bool onlyRepeats =
      count % size == 0 && llvm::all_of(llvm::seq(count), [&](int64_t j) {
        return sources[j] == j / repeats;
      });
  if (!onlyRepeats)
    return GatherOp::create(builder, op.getInput(),
                            builder.indices(count, sources), axis);

  shape.insert(shape.begin() + axis + 1, 1);
  Value single = builder.reshape(op.getInput(), shape);
  shape[axis + 1] = repeats;
  resized[axis] = count;
  return builder.reshape(builder.broadcast(single, shape), resized);
}

static SmallVector<Value> expandResize(ResizeOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  builder.admit().atMost(
      std::ceil(op.getStretch().convertToDouble() / 2),
      Extent::max(findExtent(op.getInput(), op.getAxis()), 1),
      "the filter is too wide for the axis");
  if (op.getType().getDimSize(op.getAxis()) == 0)
    return {builder.fit(op.getInput(), op.getAxis(), 0)};
  if (op.getComputedPositions() ||
      op.getInput().getType().isDynamicDim(op.getAxis()))
    return {resampleInTheCall(builder, op)};
  if (op.getKind() == ResizeKind::Nearest)
    return {pickNearest(builder, op)};
  return {builder.convert(interpolate(builder, op), op.getType())};
}

void exg::attachResizeSequences(MLIRContext *context) {
  attachSequences<expandResize>(context);
}
