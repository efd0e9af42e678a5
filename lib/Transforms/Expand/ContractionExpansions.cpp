//===- ContractionExpansions.cpp - Products and windows -------------------===//
//
// A product, convolution or pooling becomes one generic that reduces, in at
// least `f32`, into a tensor filled with the neutral element. A window is an
// index such as `row * stride + offset * dilation` into the padded input. Later
// phases recognize these ops by their indexing maps alone.
//
//===----------------------------------------------------------------------===//

#include "IR/Window.h"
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

static SmallVector<Value> expandMatmul(MatmulOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  ArrayRef<int64_t> shape = op.getType().getShape();
  bool hasRows = shapeOf(op.getLhs()).size() > 1,
       hasColumns = shapeOf(op.getRhs()).size() > 1;
  size_t numBatch = shape.size() - hasRows - hasColumns;
  Indices loops = getLoops(op.getContext(), 0, shape.size());
  AffineExpr inner = builder.getAffineDimExpr(loops.size());

  auto index = [&](Value operand, ArrayRef<AffineExpr> matrix) {
    Indices indices = getBroadcastIndices(
        shapeOf(operand).drop_back(matrix.size()),
        ArrayRef(loops).take_front(numBatch), shape.take_front(numBatch));
    llvm::append_range(indices, matrix);
    return IndexedTensor{operand, indices};
  };
  IndexedTensor lhs = index(
      op.getLhs(), hasRows ? Indices{loops[numBatch], inner} : Indices{inner});
  IndexedTensor rhs = index(
      op.getRhs(), hasColumns ? Indices{inner, loops.back()} : Indices{inner});
  Value init = buildInit(builder, Kind::Add, op.getType());
  Value sums = buildAccumulation(builder, loops.size() + 1, {lhs, rhs},
                                 {init, loops}, multiplyAdd);
  return {builder.convert(sums, op.getType())};
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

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
  Shape shape(shapeOf(operand.tensor));
  shape[dim] /= groups;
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

  // The loops are the result's, a group if there are several, and those of one
  // filter in its own order, so that it is read from front to back.
  unsigned numParallel = rank + (groups > 1);
  IndexedTensor result{buildInit(builder, Kind::Add, type),
                       getLoops(op.getContext(), 0, rank)};
  IndexedTensor filter{op.getFilter(),
                       getLoops(op.getContext(), numParallel - 1, rank)};
  AffineExpr feature = result.indices[channelDim],
             channel = filter.indices[channelDim];
  filter.indices.front() = feature;
  IndexedTensor input = readWindow(
      builder, window, op.getInput(), nullptr, result.indices,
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
  sums = builder.reshape(sums, type.getShape());
  if (op.getBias()) {
    Shape shape(rank - channelDim, 1);
    shape.front() = type.getDimSize(channelDim);
    sums =
        builder.add(sums, builder.reshape(builder.widen(op.getBias()), shape));
  }
  return {builder.convert(sums, type)};
}

/// Combines each window of `input` by `kind`, into a tensor of `shape`.
static Value buildPooling(SequenceBuilder &builder, const Window &window,
                          Kind kind, Value input, ArrayRef<int64_t> shape) {
  RankedTensorType type = tensorTypeOf(input).clone(shape);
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
      {buildInit(builder, kind, type), loops},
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
                              op.getInput(), type.getShape());
  if (isMax)
    return {builder.convert(result, type)};

  Value counts = builder.constant(result, llvm::product_of(window.sizes, 1.0));
  bool isPadded = llvm::any_of(llvm::concat<int64_t>(window.low, window.high),
                               [](int64_t n) { return n != 0; });
  if (isPadded && !op.getCountPadding()) {
    // Pooling ones counts the elements of each window that are no padding.
    auto oneChannel = [&](ArrayRef<int64_t> shape) {
      Shape narrowed(shape);
      narrowed.front() = narrowed[window.channelDim] = 1;
      return narrowed;
    };
    Value ones = BroadcastOp::create(
        builder, tensorTypeOf(result).clone(oneChannel(shapeOf(op.getInput()))),
        builder.constant(result, 1));
    counts = buildPooling(builder, window, Kind::Add, ones,
                          oneChannel(type.getShape()));
  }
  return {builder.convert(builder.div(result, counts), type)};
}

void exg::attachContractionSequences(MLIRContext *context) {
  attachSequences<expandMatmul, expandConv, expandPool>(context);
}
