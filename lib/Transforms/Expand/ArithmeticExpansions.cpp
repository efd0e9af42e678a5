//===- ArithmeticExpansions.cpp - Elementwise ops and reductions ----------===//

#include "Analysis/Sums.h"
#include "Transforms/Expand/Broadcasting.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/Scalars.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::exg;
using Kind = ElementwiseKind;

/// Builds a generic that computes a tensor of `type` from `inputs`, broadcast.
static Value buildBroadcasting(
    SequenceBuilder &builder, const TensorSpec &type, ValueRange inputs,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> compute) {
  SmallVector<AffineExpr> loops =
      getLoops(builder.getContext(), 0, type.shape.size());
  auto indexed = llvm::map_to_vector(inputs, [&](Value input) {
    return readBroadcast(builder, input, type.shape, loops);
  });
  return buildAccumulation(
      builder, loops.size(), indexed,
      {buildEmpty(builder, builder.getLoc(), type), loops},
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        return compute(body, elements.drop_back());
      });
}

static SmallVector<Value> expandElementwise(ElementwiseOp op,
                                            RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  // These take several steps, which a narrow float would round or overflow in.
  Type element = op.getType().getElementType();
  if (llvm::is_contained({Kind::Sigmoid, Kind::Rsqrt}, op.getKind()) &&
      getComputeType(element) != element)
    return {builder.convert(
        builder.apply(op.getKind(), builder.widen(op.getOperand(0))), element)};
  Extents shape;
  for (Value input : op.getInputs())
    shape = broadcastExtents(shape, findShape(input));
  return {
      buildBroadcasting(builder, {shape, element}, op.getInputs(),
                        [&](ImplicitLocOpBuilder &body, ValueRange elements) {
                          return buildScalar(body, op.getKind(), elements);
                        })};
}

static SmallVector<Value> expandBroadcast(BroadcastOp op,
                                          RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  return {buildBroadcasting(builder, TensorSpec::of(op), op.getInput(),
                            [](ImplicitLocOpBuilder &, ValueRange elements) {
                              return elements.front();
                            })};
}

/// `x` must be f32 or f64, which hold the limits of every integer type exactly.
static Value buildSaturatingCast(ImplicitLocOpBuilder &builder, Value x,
                                 Type type) {
  auto constant = [&](TypedAttr value) -> Value {
    return arith::ConstantOp::create(builder, value);
  };
  auto choose = [&](Kind test, Value other, Value ifTrue, Value ifFalse) {
    return buildScalar(
        builder, Kind::Select,
        {buildScalar(builder, test, {x, other}), ifTrue, ifFalse});
  };
  double limit = std::ldexp(1.0, type.getIntOrFloatBitWidth() - 1);
  Value result = arith::FPToSIOp::create(builder, type, x);
  for (auto [test, bound, towards] :
       {std::tuple(Kind::Ge, limit, Kind::Min),
        std::tuple(Kind::Le, -limit, Kind::Max)}) {
    Value edge = constant(builder.getFloatAttr(x.getType(), bound));
    result =
        choose(test, edge, constant(getNeutralElement(towards, type)), result);
  }
  return choose(Kind::Ne, x, constant(builder.getZeroAttr(type)), result);
}

static Value buildCast(ImplicitLocOpBuilder &builder, Value x, Type to) {
  Type from = x.getType();
  if (from == to)
    return x;
  if (to.isInteger(1))
    return buildScalar(
        builder, Kind::Ne,
        {x, arith::ConstantOp::create(builder, builder.getZeroAttr(from))});
  if (getComputeType(from) != from)
    return buildCast(
        builder, arith::ExtFOp::create(builder, getComputeType(from), x), to);
  if (from.isFloat() && to.isInteger())
    return buildSaturatingCast(builder, x, to);
  return convertScalarToDtype(builder, builder.getLoc(), x, to,
                              /*isUnsignedCast=*/from.isInteger(1));
}

static SmallVector<Value> expandCast(CastOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  return {buildBroadcasting(
      builder, TensorSpec::of(op), op.getInput(),
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        return buildCast(body, elements.front(), op.getType().getElementType());
      })};
}

static Kind getCombiner(ReduceKind kind) {
  switch (kind) {
  case ReduceKind::Product:
    return Kind::Mul;
  case ReduceKind::Min:
    return Kind::Min;
  case ReduceKind::Max:
    return Kind::Max;
  case ReduceKind::All:
    return Kind::And;
  case ReduceKind::Any:
    return Kind::Or;
  default:
    return Kind::Add;
  }
}

static SmallVector<Value> expandReduce(ReduceOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getInput()), keptShape;
  SmallVector<AffineExpr> loops = getLoops(op.getContext(), 0, shape.size()),
                          kept;
  Extent count = 1;
  for (auto [dim, loop] : llvm::enumerate(loops)) {
    bool isReduced = llvm::is_contained(op.getAxes(), dim);
    if (isReduced)
      count = count * shape[dim];
    if (isReduced && !op.getKeepDims())
      continue;
    kept.push_back(isReduced ? loop * 0 : loop);
    keptShape.push_back(isReduced ? 1 : shape[dim]);
  }

  Kind combiner = getCombiner(op.getKind());
  Value init =
      buildInit(builder, combiner, {keptShape, op.getType().getElementType()});
  auto combine = [&](ImplicitLocOpBuilder &body, ValueRange elements) {
    Value term = elements.front();
    if (op.getKind() == ReduceKind::SumSquares)
      term = buildScalar(body, Kind::Mul, {term, term});
    return buildScalar(body, combiner, {elements.back(), term});
  };
  Value result = buildAccumulation(builder, loops.size(),
                                   IndexedTensor{op.getInput(), loops},
                                   {init, kept}, combine);
  if (op.getKind() == ReduceKind::Mean)
    result = builder.div(result, builder.count(result, count));
  return {builder.convert(result, op.getType())};
}

/// Builds `input` with element `from(j)` at each place j along `axis`. Where
/// that lies outside, it has `padding`, if there is one.
static Value buildMoved(SequenceBuilder &builder, Value input, int64_t axis,
                        function_ref<Value(ElementBuilder &, Value)> from,
                        TypedAttr padding = {}) {
  Extents shape = findShape(input);
  auto move = [&](ElementBuilder &body, ValueRange) {
    SmallVector<Value> at = body.loops(shape.size());
    Value wanted = from(body, at[axis]);
    at[axis] = body.limit(wanted, input, axis);
    Value element = body.read(input, at).front();
    return padding ? body.select(body.isEqual(at[axis], wanted), element,
                                 arith::ConstantOp::create(body, padding))
                   : element;
  };
  return buildTensor(builder, shape, getElementTypeOrSelf(input), {}, move);
}

/// Blocks would keep a long sum accurate too, but on a CPU not always rising.
/// An open length counts as long.
static Type getTotalType(CumulativeOp op) {
  Type element = op.getType().getElementType();
  bool isLongSum = op.getKind() == ReduceKind::Sum && element.isFloat() &&
                   static_cast<uint64_t>(shapeOf(op.getInput())[op.getAxis()]) >
                       Sum::kMaxPlainAdditions;
  return isLongSum ? Float64Type::get(op.getContext())
                   : getComputeType(element);
}

static Value accumulateOnGpu(SequenceBuilder &builder, CumulativeOp op) {
  Kind combiner = getCombiner(op.getKind());
  int64_t axis = op.getAxis();
  Extent last = findExtent(op.getInput(), axis) - 1;
  auto order = [&](ElementBuilder &body, Value position) {
    return op.getReverse() ? body.sub(body.index(last), position) : position;
  };
  Value terms = op.getInput();
  if (op.getExclusive())
    terms = buildMoved(
        builder, terms, axis,
        [&](ElementBuilder &body, Value position) {
          return order(body, body.sub(position, body.index(1)));
        },
        getNeutralElement(combiner, getElementTypeOrSelf(terms)));
  else if (op.getReverse())
    terms = buildMoved(builder, terms, axis, order);
  Value sums = builder.convert(
      scanOnGpu(builder, builder.convert(terms, getTotalType(op)), axis,
                [&](ElementBuilder &body, Value earlier, Value later) {
                  return buildScalar(body, combiner, {earlier, later});
                }),
      op.getType());
  return op.getReverse() ? buildMoved(builder, sums, axis, order) : sums;
}

static SmallVector<Value> expandCumulative(CumulativeOp op,
                                           RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  if (expandsForGpu(op) && !llvm::is_contained(findShape(op.getInput()), 0))
    return {accumulateOnGpu(builder, op)};
  Value rows = builder.widen(builder.moveAxis(op.getInput(), op.getAxis(), 0));
  RankedTensorType rowType =
      tensorTypeOf(rows).clone(shapeOf(rows).drop_front());
  RankedTensorType totalType = rowType.clone(getTotalType(op));

  Kind combiner = getCombiner(op.getKind());
  Extents shape = findShape(rows);
  Value start = builder.retype(
      buildInit(builder, combiner,
                {ArrayRef(shape).drop_front(), totalType.getElementType()}),
      totalType);
  auto scan = ScanOp::create(builder, TypeRange{totalType, rows.getType()},
                             rows, start, op.getReverse());
  Block *body =
      builder.createBlock(&scan.getBodyRegion(), {}, {rowType, totalType},
                          {op.getLoc(), op.getLoc()});
  Value before = body->getArgument(1);
  Value after = builder.apply(
      combiner, {before, builder.convert(body->getArgument(0), totalType)});
  YieldOp::create(
      builder,
      ValueRange{after,
                 builder.convert(op.getExclusive() ? before : after, rowType)});

  builder.setInsertionPointAfter(scan);
  return {builder.convert(builder.moveAxis(scan.getResult(1), 0, op.getAxis()),
                          op.getType())};
}

void exg::attachArithmeticSequences(MLIRContext *context) {
  attachSequences<expandElementwise, expandBroadcast, expandCast, expandReduce,
                  expandCumulative>(context);
}
