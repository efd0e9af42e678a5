//===- SliceExpansions.cpp - Gathering and scattering boxes ---------------===//
//
// A gather becomes a generic that extracts each element. A scatter becomes a
// loop that combines one box a trip, so that it costs only what it changes. A
// box that is to be left out is clamped like any other, and keeps the old
// elements. A GPU cuts many boxes into slices, and takes those at once.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/Expand/UpdateLoops.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The boxes that `starts` lists in a tensor.
class Boxes {
public:
  /// `sizes` leaves out the batch axes. Refuses a call in which they do not
  /// fit.
  template <typename Op>
  Boxes(SequenceBuilder &builder, Op op, Value whole, ArrayRef<Extent> sizes);

  /// Builds where box `at` is asked to start, along each dimension.
  SmallVector<Value> buildStart(ElementBuilder &builder, ValueRange at) const;
  /// Moves `start` so that the box lies inside.
  SmallVector<Value> clamp(ElementBuilder &builder, ValueRange start) const;
  bool isBatch(int64_t dim) const { return llvm::is_contained(batchAxes, dim); }

  Extents wholeShape, listed;
  /// Along each dimension, and so one along a batch axis.
  Extents boxShape;

private:
  Value starts;
  ArrayRef<int64_t> axes, batchAxes;
};
} // namespace

template <typename Op>
Boxes::Boxes(SequenceBuilder &builder, Op op, Value whole,
             ArrayRef<Extent> sizes)
    : wholeShape(findShape(whole)), listed(findShape(op.getStarts())),
      starts(op.getStarts()), axes(op.getAxes()), batchAxes(op.getBatchAxes()) {
  listed.pop_back();
  for (auto [count, axis] : llvm::zip(listed, batchAxes))
    builder.admit().equal(count, wholeShape[axis],
                          "the batch dimensions differ");
  for (auto [dim, size] : llvm::enumerate(wholeShape)) {
    boxShape.push_back(isBatch(dim) ? 1 : sizes.consume_front());
    if (!isBatch(dim))
      builder.admit().atMost(boxShape.back(), size, "a box does not fit");
  }
}

SmallVector<Value> Boxes::buildStart(ElementBuilder &builder,
                                     ValueRange at) const {
  SmallVector<Value> start(wholeShape.size(), builder.index(0));
  for (auto [axis, position] : llvm::zip(batchAxes, at))
    start[axis] = position;
  for (auto [component, axis] : llvm::enumerate(axes)) {
    SmallVector<Value> indices(at);
    indices.push_back(builder.index(component));
    start[axis] = builder.toIndex(builder.read(starts, indices).front());
  }
  return start;
}

SmallVector<Value> Boxes::clamp(ElementBuilder &builder,
                                ValueRange start) const {
  SmallVector<Value> clamped(start);
  for (int64_t axis : axes)
    clamped[axis] =
        builder.clamp(start[axis], wholeShape[axis] - boxShape[axis]);
  return clamped;
}

static SmallVector<Value> expandGatherSlices(GatherSlicesOp op,
                                             RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents sizes = llvm::map_to_vector(
      getMixedValues(op.getStaticSizes(), op.getSizes(), builder),
      [](OpFoldResult size) { return findExtent(size); });
  Boxes boxes(builder, op, op.getSource(), sizes);
  Extents shape = boxes.listed;
  llvm::append_range(shape, sizes);
  auto select = [&](ElementBuilder &body, ValueRange) {
    unsigned loop = boxes.listed.size();
    SmallVector<Value> at =
        boxes.clamp(body, boxes.buildStart(body, body.loops(loop)));
    for (auto [dim, index] : llvm::enumerate(at))
      if (!boxes.isBatch(dim))
        index = body.createOrFold<arith::AddIOp>(body.loop(loop++), index);
    return body.read(op.getSource(), at);
  };
  return buildTensors(builder, shape, getElementTypeOrSelf(op.getSource()), {},
                      select);
}

/// Builds `dests` with the box `at` of `updates` combined into them.
static SmallVector<Value> buildScatterStep(ElementBuilder &builder,
                                           ScatterSlicesOp op,
                                           const Boxes &boxes,
                                           ValueRange updates, ValueRange dests,
                                           ValueRange at) {
  Location loc = builder.getLoc();
  SmallVector<Value> wanted = boxes.buildStart(builder, at);
  SmallVector<Value> start = boxes.clamp(builder, wanted);
  UnitSlice box(builder, loc,
                TensorSpec::of(dests.front()).with(boxes.boxShape));
  box.offsets = getAsOpFoldResult(start);
  SmallVector<Value> old = llvm::map_to_vector(dests, [&](Value dest) {
    return box.extract(builder, loc, box.getType(getElementTypeOrSelf(dest)),
                       dest);
  });

  auto combine = [&](ElementBuilder &body, ValueRange elements) {
    SmallVector<Value> from(at);
    Value isHit = body.truth(true);
    for (auto [dim, size] : llvm::enumerate(boxes.boxShape)) {
      if (boxes.isBatch(dim))
        continue;
      Value position = body.loop(dim);
      if (start[dim] != wanted[dim] && op.getPartial()) {
        position = body.add(position, body.sub(start[dim], wanted[dim]));
        isHit = body.both(isHit, body.isWithin(position, size));
        position = body.min(position, body.index(size - 1));
      } else if (start[dim] != wanted[dim]) {
        isHit = body.both(isHit, body.isEqual(start[dim], wanted[dim]));
      }
      from.push_back(position);
    }
    return body.choose(
        isHit,
        body.evaluate(op.getCombiner(), elements, body.read(updates, from)),
        elements);
  };
  SmallVector<Value> results = buildTensors(
      builder, boxes.boxShape, getElementTypes(dests),
      indexAll(old, getLoops(builder.getContext(), 0, start.size())), combine);
  for (auto [result, dest] : llvm::zip_equal(results, dests))
    result = box.insert(builder, loc, result, dest);
  return results;
}

/// A box has a slice for each of its elements along the axes of `op`.
static Value scatterOnGpu(SequenceBuilder &builder, ScatterSlicesOp op,
                          const Boxes &boxes, Value updates, Value dest) {
  int64_t numListed = boxes.listed.size();
  SmallVector<int64_t> axes;
  auto listDims = llvm::to_vector(llvm::seq(numListed));
  int64_t updateDim = numListed;
  for (int64_t dim : llvm::seq(boxes.wholeShape.size())) {
    bool isIndexed = llvm::is_contained(op.getAxes(), dim);
    if (isIndexed || boxes.isBatch(dim))
      axes.push_back(dim);
    if (isIndexed)
      listDims.push_back(updateDim);
    updateDim += boxes.isBatch(dim) ? 0 : 1;
  }
  auto locate = [&](ElementBuilder &body) {
    SmallVector<Value> start = boxes.buildStart(body, body.loops(numListed));
    SmallVector<Value> inside = boxes.clamp(body, start), place;
    unsigned loop = numListed;
    Value fits = body.truth(true);
    for (int64_t axis : axes) {
      place.push_back(boxes.isBatch(axis)
                          ? start[axis]
                          : body.add(start[axis], body.loop(loop++)));
      fits = body.both(fits, body.isEqual(start[axis], inside[axis]));
    }
    if (!op.getPartial())
      place.front() = body.select(fits, place.front(), body.index(-1));
    return place;
  };
  return Scatter{dest, updates, axes, listDims, locate, &op.getCombiner()}
      .buildOnGpu(builder);
}

static SmallVector<Value> expandScatterSlices(ScatterSlicesOp op,
                                              RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getUpdates().front());
  size_t listedDims = shapeOf(op.getStarts()).size() - 1;
  Boxes boxes(builder, op, op.getDests().front(),
              ArrayRef(shape).drop_front(listedDims));
  llvm::copy(boxes.listed, shape.begin());
  SmallVector<Value> updates = builder.expectAll(op.getUpdates(), shape);
  SmallVector<Value> dests = builder.expectAll(op.getDests(), boxes.wholeShape);
  // An expansion must build something, even if it changes nothing.
  if (llvm::is_contained(shape, 0))
    return llvm::map_to_vector(dests, [&](Value dest) -> Value {
      return tensor::CastOp::create(builder, dest.getType(), dest);
    });
  if (!op.getAxes().empty() &&
      Scatter::paysOnGpu(op, multiplyAll(boxes.listed)))
    return {scatterOnGpu(builder, op, boxes, updates.front(), dests.front())};
  return buildUpdateLoops(builder, builder.getLoc(), dests, boxes.listed,
                          [&](ValueRange carries, ValueRange at) {
                            ElementBuilder step(builder);
                            return buildScatterStep(step, op, boxes, updates,
                                                    carries, at);
                          });
}

void exg::attachSliceSequences(MLIRContext *context) {
  attachSequences<expandGatherSlices, expandScatterSlices>(context);
}
