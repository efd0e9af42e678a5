//===- ResizeExpansions.cpp - Resampling an axis --------------------------===//
//
// The positions are constants, so the filter is evaluated now. That leaves a
// few *taps*: for each result, a tap is one element of the input and its
// weight.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct Taps {
  explicit Taps(ResizeOp op);

  int64_t count;
  /// Both are [tap, result].
  SmallVector<int64_t> sources;
  SmallVector<double> weights;
};
} // namespace

static double weigh(ResizeOp op, double distance) {
  // An error of rounding must not give an element on the rim a tiny weight.
  constexpr double kRoundingError = 1e-9;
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
  ArrayRef<double> positions = op.getPositions();
  double stretch = op.getStretch().convertToDouble();
  int64_t last = shapeOf(op.getInput())[op.getAxis()] - 1;
  int64_t reach =
      std::ceil(stretch * (op.getKind() == ResizeKind::Cubic ? 2 : 1));
  count = 2 * reach;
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

/// Builds the elements of `input` at `sources`, which have the shape `shape`,
/// times their `weights`.
static Value buildTerms(SequenceBuilder &builder, Value input, int64_t axis,
                        Shape shape, ArrayRef<int64_t> sources,
                        ArrayRef<double> weights) {
  Value elements =
      GatherOp::create(builder, input, builder.indices(shape, sources), axis);
  shape.append(tensorTypeOf(input).getRank() - axis - 1, 1);
  Value factors = builder.table(input, shape, weights);
  Value terms = builder.mul(elements, factors);
  if (!llvm::is_contained(weights, 0))
    return terms;
  Value zero = builder.constant(input, 0);
  return builder.apply(
      ElementwiseKind::Select,
      {builder.apply(ElementwiseKind::Eq, {factors, zero}), zero, terms});
}

static Value interpolate(SequenceBuilder &builder, ResizeOp op) {
  // So many are separate terms, which fuse into one pass.
  constexpr int64_t kMaxUnrolledTaps = 4;
  Taps taps(op);
  Value input = builder.widen(op.getInput());
  int64_t axis = op.getAxis(), size = op.getPositions().size();
  if (taps.count > kMaxUnrolledTaps)
    return ReduceOp::create(builder, ReduceKind::Sum,
                            buildTerms(builder, input, axis, {taps.count, size},
                                       taps.sources, taps.weights),
                            axis, /*keep_dims=*/false);
  Value sum;
  for (int64_t tap : llvm::seq(taps.count)) {
    Value term = buildTerms(builder, input, axis, {size},
                            ArrayRef(taps.sources).slice(tap * size, size),
                            ArrayRef(taps.weights).slice(tap * size, size));
    sum = sum ? builder.add(sum, term) : term;
  }
  return sum;
}

static Value pickNearest(SequenceBuilder &builder, ResizeOp op) {
  Shape shape(shapeOf(op.getInput()));
  int64_t axis = op.getAxis(), size = shape[axis];
  Shape sources = llvm::map_to_vector(op.getPositions(), [&](double position) {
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
  return builder.reshape(
      BroadcastOp::create(builder, op.getType().clone(shape), single),
      op.getType().getShape());
}

static SmallVector<Value> expandResize(ResizeOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  if (op.getPositions().empty())
    return {builder.fit(op.getInput(), op.getAxis(), 0)};
  if (op.getKind() == ResizeKind::Nearest)
    return {pickNearest(builder, op)};
  return {builder.convert(interpolate(builder, op), op.getType())};
}

void exg::attachResizeSequences(MLIRContext *context) {
  attachSequences<expandResize>(context);
}
