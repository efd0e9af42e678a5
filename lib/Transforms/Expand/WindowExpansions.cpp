//===- WindowExpansions.cpp - Reductions over windows ---------------------===//
//
// `exg.scatter_windows` takes two reductions, and no scatter. The first finds
// which element each window selects. In the second, each element asks the few
// windows that cover it whether they selected it.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/Scalars.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;

using Combine = function_ref<SmallVector<Value>(
    ElementBuilder &, ValueRange inputs, ValueRange soFar)>;

/// Builds a reduction to tensors of `shape`, which start from the scalars
/// `inits`. Its loops are those of `shape`, and then those of `window`.
static SmallVector<Value>
buildWindowReduction(SequenceBuilder &builder, ArrayRef<Extent> shape,
                     ArrayRef<Extent> window, SmallVector<IndexedTensor> inputs,
                     ValueRange inits, Combine combine) {
  Location loc = builder.getLoc();
  size_t rank = shape.size(), numInputs = inputs.size();
  SmallVector<Value> results = llvm::map_to_vector(inits, [&](Value init) {
    return buildFill(builder, loc, {shape, init.getType()}, init);
  });
  if (llvm::is_contained(shape, 0) || llvm::is_contained(window, 0))
    return results;
  // A generic takes the extents of its loops from its operands.
  inputs.push_back({buildEmpty(builder, loc, {window, builder.getI1Type()}),
                    getLoops(builder.getContext(), rank, rank)});
  return buildGeneric(
      builder, 2 * rank, inputs,
      indexAll(results, getLoops(builder.getContext(), 0, rank)),
      [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
        ElementBuilder body(nested);
        return combine(body, elements.take_front(numInputs),
                       elements.take_back(inits.size()));
      });
}

static Extent countWindows(const Extent &size, int64_t span, int64_t stride) {
  return Extent::max((size - span).floorDiv(stride) + 1, 0);
}

static SmallVector<Value> expandReduceWindows(ReduceWindowsOp op,
                                              RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getInputs().front());
  SmallVector<Value> inputs = builder.expectAll(op.getInputs(), shape);
  size_t rank = shape.size();
  SmallVector<AffineExpr> indices;
  for (auto [dim, size, width, stride, dilation] : llvm::enumerate(
           shape, op.getWindow(), fillList(op.getStrides(), rank, 1),
           fillList(op.getDilations(), rank, 1))) {
    size = countWindows(size, (width - 1) * dilation + 1, stride);
    indices.push_back(builder.getAffineDimExpr(dim) * stride +
                      builder.getAffineDimExpr(rank + dim) * dilation);
  }
  return buildWindowReduction(
      builder, shape, toExtents(op.getWindow()), indexAll(inputs, indices),
      ElementBuilder(builder).read(op.getInits(), {}),
      [&](ElementBuilder &body, ValueRange next, ValueRange soFar) {
        return body.evaluate(op.getCombiner(), soFar, next);
      });
}

namespace {
class WindowScatter {
public:
  WindowScatter(SequenceBuilder &builder, ScatterWindowsOp op);

  /// Builds, for each window, the number in the input of the element that it
  /// selects, or -1 if it covers only padding.
  Value buildSelection();
  Value buildResult(Value selection);

private:
  Value buildNumber(ElementBuilder &body, ValueRange indices) const;

  SequenceBuilder &builder;
  ScatterWindowsOp op;
  Extents shape, counts;
  size_t rank;
  Shape strides, low;
};
} // namespace

WindowScatter::WindowScatter(SequenceBuilder &builder, ScatterWindowsOp op)
    : builder(builder), op(op), shape(findShape(op.getInput())),
      rank(shape.size()), strides(fillList(op.getStrides(), rank, 1)),
      low(fillList(op.getLow(), rank, 0)) {
  for (auto [dim, high] : llvm::enumerate(fillList(op.getHigh(), rank, 0)))
    counts.push_back(countWindows(shape[dim] + low[dim] + high,
                                  op.getWindow()[dim], strides[dim]));
}

Value WindowScatter::buildNumber(ElementBuilder &body,
                                 ValueRange indices) const {
  Value number = body.index(0);
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    number =
        body.add(body.apply<arith::MulIOp>(number, body.index(size)), index);
  return number;
}

Value WindowScatter::buildSelection() {
  auto select = [&](ElementBuilder &body, ValueRange, ValueRange soFar) {
    SmallVector<Value> at;
    Value isInside = body.truth(true);
    for (auto [dim, size] : llvm::enumerate(shape)) {
      Value first = body.sub(
          body.apply<arith::MulIOp>(body.loop(dim), body.index(strides[dim])),
          body.index(low[dim]));
      Value position = body.add(first, body.loop(rank + dim));
      isInside = body.both(isInside, body.isWithin(position, size));
      at.push_back(body.min(position, body.index(size - 1)));
    }
    Value next = body.read(op.getInput(), at).front();
    Value keeps = body.evaluate(op.getSelector(), soFar[0], next).front();
    Value isFirst = body.isBelow(soFar[1], body.index(0));
    return body.choose(
        body.both(isInside, body.either(isFirst, body.negate(keeps))),
        {next, buildNumber(body, at)}, soFar);
  };
  Value none = builder.index(-1);
  Value any = buildZero(builder, getElementTypeOrSelf(op.getInput()));
  // Nothing can be read of an empty input, even to be ignored.
  Extents window;
  for (auto [width, size] : llvm::zip_equal(op.getWindow(), shape))
    window.push_back(Extent::min(size, 1) * width);
  return buildWindowReduction(builder, counts, window, {}, {any, none}, select)
      .back();
}

Value WindowScatter::buildResult(Value selection) {
  Value updates = builder.expect(op.getUpdates(), counts);
  Extents covering;
  for (auto [width, stride, count] :
       llvm::zip_equal(op.getWindow(), strides, counts))
    covering.push_back(Extent::min(count, 1) *
                       llvm::divideCeilSigned(width, stride));
  auto collect = [&](ElementBuilder &body, ValueRange, ValueRange soFar) {
    SmallVector<Value> window;
    Value isHit = body.truth(true);
    for (auto [dim, count] : llvm::enumerate(counts)) {
      Value last = body.apply<arith::DivUIOp>(
          body.apply<arith::MaxSIOp>(
              body.add(body.loop(dim), body.index(low[dim])), body.index(0)),
          body.index(strides[dim]));
      Value position = body.add(body.sub(last, body.index(covering[dim] - 1)),
                                body.loop(rank + dim));
      isHit = body.both(isHit, body.isWithin(position, count));
      window.push_back(body.min(position, body.index(count - 1)));
    }
    isHit = body.both(isHit, body.isEqual(body.read(selection, window).front(),
                                          buildNumber(body, body.loops(rank))));
    return body.choose(
        isHit,
        body.evaluate(op.getCombiner(), soFar, body.read(updates, window)),
        soFar);
  };
  Value init = buildFirstElement(builder, builder.getLoc(), op.getInit());
  return buildWindowReduction(builder, shape, covering, {}, init, collect)
      .front();
}

static SmallVector<Value> expandScatterWindows(ScatterWindowsOp op,
                                               RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  if (llvm::is_contained(op.getType().getShape(), 0))
    return {
        buildEmpty(builder, op.getLoc(),
                   TensorSpec::fit(op.getType(), findShape(op.getInput())))};
  WindowScatter scatter(builder, op);
  return {scatter.buildResult(scatter.buildSelection())};
}

void exg::attachWindowSequences(MLIRContext *context) {
  attachSequences<expandReduceWindows, expandScatterWindows>(context);
}
