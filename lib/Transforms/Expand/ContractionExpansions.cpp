//===- ContractionExpansions.cpp - Products and windows -------------------===//
//
// A product, convolution or pooling becomes one generic that reduces, in at
// least `f32`, into a tensor filled with the neutral element. A window is an
// index such as `row * stride + offset * dilation` into the padded input. Later
// phases recognize these ops by their indexing maps alone.
//
//===----------------------------------------------------------------------===//

#include "IR/Window.h"
#include "Transforms/Expand/Broadcasting.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/Scalars.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"

using namespace mlir;
using namespace mlir::exg;
using Kind = ElementwiseKind;
using Indices = SmallVector<AffineExpr>;

static Value multiplyAdd(ImplicitLocOpBuilder &builder, ValueRange elements) {
  Value product = buildScalar(builder, Kind::Mul, elements.drop_back());
  return buildScalar(builder, Kind::Add, {elements.back(), product});
}

/// Returns `operand` as a product with results of `type` takes it. Half floats
/// are widened in the product's own body.
static Value convertFactor(SequenceBuilder &builder, Value operand,
                           RankedTensorType type) {
  Type sum = getComputeType(type.getElementType());
  return getComputeType(getElementTypeOrSelf(operand)) == sum
             ? operand
             : builder.convert(operand, sum);
}

static SmallVector<Value> expandMatmul(MatmulOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents left = findShape(op.getLhs()), right = findShape(op.getRhs());
  bool hasRows = left.size() > 1, hasColumns = right.size() > 1;
  Extents batch = broadcastExtents(ArrayRef(left).drop_back(1 + hasRows),
                                   ArrayRef(right).drop_back(1 + hasColumns));
  Extents shape = batch;
  if (hasRows)
    shape.push_back(left[left.size() - 2]);
  if (hasColumns)
    shape.push_back(right.back());
  Indices loops = getLoops(op.getContext(), 0, shape.size());
  AffineExpr inner = builder.getAffineDimExpr(loops.size());

  auto read = [&](Value operand, ArrayRef<Extent> own,
                  ArrayRef<AffineExpr> matrix) {
    Extents target = batch;
    Indices indices(loops.begin(), loops.begin() + batch.size());
    llvm::append_range(target, own.take_back(matrix.size()));
    llvm::append_range(indices, matrix);
    return readBroadcast(builder, convertFactor(builder, operand, op.getType()),
                         target, indices);
  };
  IndexedTensor lhs =
      read(op.getLhs(), left,
           hasRows ? Indices{loops[batch.size()], inner} : Indices{inner});
  IndexedTensor rhs =
      read(op.getRhs(), right,
           hasColumns ? Indices{inner, loops.back()} : Indices{inner});
  Value init =
      buildInit(builder, Kind::Add, {shape, op.getType().getElementType()});
  Value sums = buildAccumulation(builder, loops.size() + 1, {lhs, rhs},
                                 {init, loops}, multiplyAdd);
  return {builder.convert(sums, op.getType())};
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

/// Returns the shape of `input`, with the number of windows in each spatial
/// dimension.
static Extents countWindows(SequenceBuilder &builder, const Window &window,
                            Value input) {
  Extents shape = findShape(input);
  for (auto [spatial, size] : llvm::enumerate(window.sizes)) {
    Extent &extent = shape[window.firstSpatialDim + spatial];
    int64_t least = (size - 1) * window.dilations[spatial] + 1 -
                    window.low[spatial] - window.high[spatial];
    builder.admit().atMost(least, extent, "the window does not fit");
    extent = (extent - least).floorDiv(window.strides[spatial]) + 1;
  }
  return shape;
}

/// Pads `input`, and reads it at the place `offsets` in the window at `result`.
/// Both are loops, and `result` has the layout of `input`.
static IndexedTensor readWindow(SequenceBuilder &builder, const Window &window,
                                Value input, TypedAttr padding, Indices result,
                                ArrayRef<AffineExpr> offsets) {
  Shape low(result.size(), 0), high(result.size(), 0);
  for (auto [spatial, offset] : llvm::enumerate(offsets)) {
    size_t dim = window.firstSpatialDim + spatial;
    low[dim] = window.low[spatial];
    high[dim] = window.high[spatial];
    result[dim] = result[dim] * window.strides[spatial] +
                  offset * window.dilations[spatial];
  }
  return {PadOp::create(builder, input, low, high, padding), result};
}

/// Splits dimension `dim` of `operand` into `groups` parts, which `group` and
/// `member` then index.
static void splitGroups(SequenceBuilder &builder, IndexedTensor &operand,
                        size_t dim, int64_t groups, AffineExpr group,
                        AffineExpr member) {
  Extents shape = findShape(operand.tensor);
  shape[dim] = shape[dim].floorDiv(groups);
  shape.insert(shape.begin() + dim, groups);
  operand.tensor = builder.reshape(operand.tensor, shape);
  operand.indices[dim] = member;
  operand.indices.insert(operand.indices.begin() + dim, group);
}

static SmallVector<Value> expandConv(ConvOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  RankedTensorType type = op.getType();
  Window window(
      op, Window::getSpatial(shapeOf(op.getFilter()), op.getChannelsFirst()));
  size_t rank = type.getRank(), channelDim = window.channelDim;
  int64_t groups = op.getGroups();
  Extents resultShape = countWindows(builder, window, op.getInput());
  resultShape[channelDim] = type.getDimSize(channelDim);

  // The loops are the result's, a group if there are several, and those of one
  // filter in its own order, so that it is read from front to back.
  unsigned numParallel = rank + (groups > 1);
  IndexedTensor result{
      buildInit(builder, Kind::Add, {resultShape, type.getElementType()}),
      getLoops(op.getContext(), 0, rank)};
  IndexedTensor filter{convertFactor(builder, op.getFilter(), type),
                       getLoops(op.getContext(), numParallel - 1, rank)};
  AffineExpr feature = result.indices[channelDim],
             channel = filter.indices[channelDim];
  filter.indices.front() = feature;
  IndexedTensor input = readWindow(
      builder, window, convertFactor(builder, op.getInput(), type), nullptr,
      result.indices,
      ArrayRef(filter.indices).slice(window.firstSpatialDim, rank - 2));
  input.indices[channelDim] = channel;
  if (groups > 1) {
    AffineExpr group = builder.getAffineDimExpr(rank);
    splitGroups(builder, input, channelDim, groups, group, channel);
    splitGroups(builder, filter, 0, groups, group, feature);
    splitGroups(builder, result, channelDim, groups, group, feature);
  }

  Value sums = buildAccumulation(builder, numParallel + rank - 1,
                                 {input, filter}, result, multiplyAdd);
  if (groups > 1)
    sums = builder.reshape(sums, resultShape);
  if (op.getBias()) {
    Extents shape(rank - channelDim, 1);
    shape.front() = type.getDimSize(channelDim);
    sums = builder.add(
        sums,
        builder.reshape(builder.convert(op.getBias(), sums.getType()), shape));
  }
  return {builder.convert(sums, type)};
}

/// Combines each window of `input` by `kind`.
static Value buildPooling(SequenceBuilder &builder, const Window &window,
                          Kind kind, Value input) {
  Extents shape = countWindows(builder, window, input);
  RankedTensorType type = tensorTypeOf(input);
  Indices loops = getLoops(builder.getContext(), 0, shape.size());
  Indices offsets =
      getLoops(builder.getContext(), shape.size(), window.sizes.size());
  IndexedTensor windows = readWindow(
      builder, window, input, getNeutralElement(kind, type.getElementType()),
      loops, offsets);
  // This operand only gives the loops over the window their extents.
  IndexedTensor extents{
      buildEmpty(builder, builder.getLoc(), type.clone(window.sizes)), offsets};
  return buildAccumulation(
      builder, loops.size() + offsets.size(), {windows, extents},
      {buildInit(builder, kind, {shape, type.getElementType()}), loops},
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        return buildScalar(body, kind, {elements.back(), elements.front()});
      });
}

static SmallVector<Value> expandPool(PoolOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Window window(op, op.getWindow());
  RankedTensorType type = op.getType();
  bool isMax = op.getKind() == PoolKind::Max;
  Value result = buildPooling(builder, window, isMax ? Kind::Max : Kind::Add,
                              op.getInput());
  if (isMax)
    return {builder.convert(result, type)};

  Value counts = builder.constant(result, llvm::product_of(window.sizes, 1.0));
  bool isPadded = llvm::any_of(llvm::concat<int64_t>(window.low, window.high),
                               [](int64_t n) { return n != 0; });
  if (isPadded && !op.getCountPadding()) {
    // Pooling ones counts the elements of each window that are no padding.
    Extents oneChannel = findShape(op.getInput());
    oneChannel.front() = oneChannel[window.channelDim] = 1;
    counts = buildPooling(
        builder, window, Kind::Add,
        builder.broadcast(builder.constant(result, 1), oneChannel));
  }
  return {builder.convert(builder.div(result, counts), type)};
}

void exg::attachContractionSequences(MLIRContext *context) {
  attachSequences<expandMatmul, expandConv, expandPool>(context);
}
