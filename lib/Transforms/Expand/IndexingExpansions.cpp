//===- IndexingExpansions.cpp - Ops that index at run time ----------------===//
//
// A gather becomes a generic that extracts each element. A scatter becomes a
// loop that inserts one slice a trip, so that it can update its destination in
// place and costs only what it changes. Both check all their indices once,
// ahead, and clamp each where it is used. A GPU takes many slices at once.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/Expand/UpdateLoops.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

static Value castToIndex(OpBuilder &builder, Location loc, Value value) {
  return getValueOrCreateCastToIndexLike(builder, loc, builder.getIndexType(),
                                         value);
}

/// Checks the indices once, rather than for each element that they select.
static void requireInRange(OpBuilder &builder, Location loc, Value indices,
                           const Extent &extent) {
  auto isInRange = [&](OpBuilder &body, ValueRange elements) -> Value {
    return arith::CmpIOp::create(body, loc, arith::CmpIPredicate::ult,
                                 castToIndex(body, loc, elements.front()),
                                 buildExtent(body, loc, extent));
  };
  AffineMap all = builder.getMultiDimIdentityMap(
      cast<ShapedType>(indices.getType()).getRank());
  RequireOp::create(builder, loc,
                    buildAllOf(builder, loc, indices, all, isInRange),
                    "an index is outside [0, " + (extent - 1).str() + "]");
}

/// Reads `indices[at]` as a position in [0, extent).
static Value buildPosition(OpBuilder &builder, Location loc, Value indices,
                           ValueRange at, const Extent &extent) {
  Value position = castToIndex(
      builder, loc, tensor::ExtractOp::create(builder, loc, indices, at));
  Value last = buildExtent(builder, loc, extent - 1);
  return arith::MinUIOp::create(builder, loc, position, last);
}

//===----------------------------------------------------------------------===//
// Gather and scatter
//===----------------------------------------------------------------------===//

/// Returns the shape of the slices that `indices` select from `table`.
static Extents findSelectedShape(OpBuilder &builder, Location loc, Value table,
                                 Value indices, size_t axis, size_t batchDims) {
  Extents shape = findShape(table), selected = findShape(indices);
  for (size_t dim : llvm::seq(batchDims))
    Admission(builder, loc)
        .equal(selected[dim], shape[dim], "the batch dimensions differ");
  shape.insert(shape.erase(shape.begin() + axis), selected.begin() + batchDims,
               selected.end());
  return shape;
}

Value exg::buildGather(OpBuilder &builder, Location loc, Value source,
                       Value indices, size_t axis, size_t batchDims) {
  TensorSpec table = TensorSpec::of(source);
  TensorSpec result = table.with(
      findSelectedShape(builder, loc, source, indices, axis, batchDims));
  if (llvm::is_contained(table.shape, 0))
    return buildEmpty(builder, loc, result);

  size_t indexDims = shapeOf(indices).size() - batchDims;
  auto select = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> loops =
        ElementBuilder({loc, body}).loops(result.shape.size());
    SmallVector<Value> at(loops.begin(), loops.begin() + batchDims);
    llvm::append_range(at, ArrayRef(loops).slice(axis, indexDims));
    SmallVector<Value> from(loops.begin(), loops.begin() + axis);
    from.push_back(buildPosition(body, loc, indices, at, table.shape[axis]));
    llvm::append_range(from, ArrayRef(loops).drop_front(axis + indexDims));
    return tensor::ExtractOp::create(body, loc, source, from);
  };
  return buildElementwise(builder, loc, result, {}, select);
}

static SmallVector<Value> expandGather(GatherOp op, RewriterBase &rewriter) {
  requireInRange(rewriter, op.getLoc(), op.getIndices(),
                 findExtent(op.getSource(), op.getAxis()));
  return {buildGather(rewriter, op.getLoc(), op.getSource(), op.getIndices(),
                      op.getAxis(), op.getBatchDims())};
}

/// Builds the update of `dest` for the one index at `at`.
static Value buildUpdate(OpBuilder &builder, ScatterOp op, Value dest,
                         ValueRange at) {
  Location loc = op.getLoc();
  size_t axis = op.getAxis(), batchDims = op.getBatchDims();
  RankedTensorType type = op.getUpdates().getType();
  UnitSlice from(builder, loc, TensorSpec::of(op.getUpdates()));
  UnitSlice to(builder, loc, TensorSpec::of(dest));
  SmallVector<OpFoldResult> batch = getAsOpFoldResult(at.take_front(batchDims));
  from.narrow(0, batch).narrow(axis,
                               getAsOpFoldResult(at.drop_front(batchDims)));
  to.narrow(0, batch).narrow(
      axis, getAsOpFoldResult(buildPosition(builder, loc, op.getIndices(), at,
                                            findExtent(dest, axis))));

  SmallVector<int64_t> shape(
      type.getShape().slice(batchDims, axis - batchDims));
  llvm::append_range(shape,
                     type.getShape().drop_front(axis + at.size() - batchDims));
  Value update = from.extract(builder, loc, type.clone(shape), op.getUpdates());
  Shape wanted(shapeOf(dest).slice(batchDims, axis - batchDims));
  llvm::append_range(wanted, shapeOf(dest).drop_front(axis + 1));
  return to.insert(
      builder, loc,
      SequenceBuilder(op, builder).retype(update, type.clone(wanted)), dest);
}

static Value scatterOnGpu(ScatterOp op, RewriterBase &rewriter) {
  int64_t axis = op.getAxis(), batchDims = op.getBatchDims();
  int64_t numLists = shapeOf(op.getIndices()).size();
  auto locate = [&](ElementBuilder &body) {
    SmallVector<Value> at = body.loops(numLists);
    Value position = body.toIndex(body.read(op.getIndices(), at).front());
    at.truncate(batchDims);
    at.push_back(position);
    return at;
  };
  auto batch = llvm::to_vector(llvm::seq(batchDims));
  Scatter scatter{op.getDest(), op.getUpdates(), batch, batch, locate};
  scatter.axes.push_back(axis);
  llvm::append_range(scatter.listDims,
                     llvm::seq(axis, axis + numLists - batchDims));
  SequenceBuilder builder(op, rewriter);
  return scatter.buildOnGpu(builder);
}

static SmallVector<Value> expandScatter(ScatterOp op, RewriterBase &rewriter) {
  Extents shape = findShape(op.getDest()), updates = findShape(op.getUpdates());
  Extents selected =
      findSelectedShape(rewriter, op.getLoc(), op.getDest(), op.getIndices(),
                        op.getAxis(), op.getBatchDims());
  for (auto [have, want] : llvm::zip_equal(updates, selected))
    Admission(rewriter, op.getLoc())
        .equal(have, want, "the updates do not fit");
  requireInRange(rewriter, op.getLoc(), op.getIndices(), shape[op.getAxis()]);
  if (llvm::is_contained(shape, 0) || llvm::is_contained(updates, 0))
    return {op.getDest()};
  if (Scatter::paysOnGpu(op, multiplyAll(findShape(op.getIndices()))))
    return {scatterOnGpu(op, rewriter)};
  auto update = [&](ValueRange dests, ValueRange at) -> SmallVector<Value> {
    return {buildUpdate(rewriter, op, dests.front(), at)};
  };
  return buildUpdateLoops(rewriter, op.getLoc(), op.getDest(),
                          findShape(op.getIndices()), update);
}

//===----------------------------------------------------------------------===//
// Slices that are no views
//===----------------------------------------------------------------------===//

/// Whether `op` has a stride that is negative or known only at run time. The
/// strides of a view are constant and positive. Outside graphs, upstream's own
/// bufferization takes the slices of dynamic size.
static bool hasIrregularStrides(OffsetSizeAndStrideOpInterface op) {
  return (op.getSizes().empty() || op->getParentOfType<GraphOp>()) &&
         llvm::any_of(op.getStaticStrides(), [](int64_t s) { return s <= 0; });
}

/// Returns where the element `at` of the slice of `op` lies in the whole.
template <typename SliceOp>
static SmallVector<Value> buildIndicesInWhole(OpBuilder &builder, SliceOp op,
                                              ValueRange at) {
  Location loc = op.getLoc();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<Value> indices =
      getValueOrCreateConstantIndexOp(builder, loc, op.getMixedOffsets());
  SmallVector<Value> strides =
      getValueOrCreateConstantIndexOp(builder, loc, op.getMixedStrides());
  auto next = at.begin();
  for (auto [dim, index] : llvm::enumerate(indices))
    if (!dropped[dim])
      index = arith::AddIOp::create(
          builder, loc, index,
          arith::MulIOp::create(builder, loc, *next++, strides[dim]));
  return indices;
}

static LogicalResult expandExtractSlice(tensor::ExtractSliceOp op,
                                        PatternRewriter &rewriter) {
  if (!hasIrregularStrides(op))
    return failure();
  Location loc = op.getLoc();
  auto select = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> at =
        ElementBuilder({loc, body}).loops(op.getType().getRank());
    return tensor::ExtractOp::create(body, loc, op.getSource(),
                                     buildIndicesInWhole(body, op, at));
  };
  rewriter.replaceOp(
      op, buildElementwise(rewriter, loc, TensorSpec::of(op), {}, select));
  return success();
}

static Value insertOnGpu(tensor::InsertSliceOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getSource());
  auto locate = [&](ElementBuilder &body, ValueRange) {
    SmallVector<Value> at = body.loops(shape.size());
    SmallVector<Value> place = buildIndicesInWhole(body, op, at);
    // With a stride of zero, only the last element stays.
    for (auto [dim, size] : llvm::enumerate(shape)) {
      SmallVector<Value> next = at;
      next[dim] = body.add(at[dim], body.index(1));
      Value isReplaced = body.isWithin(next[dim], size);
      for (auto [own, other] :
           llvm::zip_equal(buildIndicesInWhole(body, op, at),
                           buildIndicesInWhole(body, op, next)))
        isReplaced = body.both(isReplaced, body.isEqual(own, other));
      place.front() = body.select(isReplaced, body.index(-1), place.front());
    }
    return place;
  };
  return buildPut(builder, op.getSource(), op.getDest(), {}, locate);
}

static LogicalResult expandInsertSlice(tensor::InsertSliceOp op,
                                       PatternRewriter &rewriter) {
  if (!hasIrregularStrides(op))
    return failure();
  if (Scatter::paysOnGpu(op, multiplyAll(findShape(op.getSource())))) {
    rewriter.replaceOp(op, insertOnGpu(op, rewriter));
    return success();
  }
  Location loc = op.getLoc();
  auto insert = [&](ValueRange dests, ValueRange at) -> SmallVector<Value> {
    Value element =
        tensor::ExtractOp::create(rewriter, loc, op.getSource(), at);
    return {tensor::InsertOp::create(rewriter, loc, element, dests.front(),
                                     buildIndicesInWhole(rewriter, op, at))};
  };
  rewriter.replaceOp(op, buildUpdateLoops(rewriter, loc, op.getDest(),
                                          findShape(op.getSource()), insert));
  return success();
}

void exg::populateSliceExpansions(RewritePatternSet &patterns) {
  patterns.add(expandExtractSlice).add(expandInsertSlice);
}

void exg::attachIndexingSequences(MLIRContext *context) {
  attachSequences<expandGather, expandScatter>(context);
}
