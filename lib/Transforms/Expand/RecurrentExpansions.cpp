//===- RecurrentExpansions.cpp - Recurrent layers as scans ----------------===//
//
// The products with the input do not depend on the state, so they are taken for
// all steps at once, as one large product ahead of the scan.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;
using Kind = ElementwiseKind;
using Values = SmallVector<Value>;

/// Splits the columns of `gates` into `count` equal parts.
static Values split(SequenceBuilder &builder, Value gates, int64_t count) {
  Extent rows = findExtent(gates, 0);
  int64_t width = shapeOf(gates)[1] / count;
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t part) {
    return builder.slice(gates, {0, part * width}, {rows, width});
  });
}

/// Returns `operand` in at least `f32`, with `gates` columns for each unit.
template <typename LayerOp>
static Value getGates(SequenceBuilder &builder, LayerOp op, Value operand,
                      int64_t gates) {
  Extents shape = findShape(operand);
  shape.back() = gates * shapeOf(op.getOutputs()).back();
  return builder.widen(builder.expect(operand, shape));
}

/// Builds the scan of a layer. `step` takes one row of `input @ weights + bias`
/// and the states, and returns the next states, the hidden one first.
template <typename LayerOp>
static Values buildLayer(SequenceBuilder &builder, LayerOp op, int64_t gates,
                         ValueRange inits,
                         function_ref<Values(Value, ValueRange)> step) {
  Value products =
      MatmulOp::create(builder, builder.widen(op.getInput()),
                       getGates(builder, op, op.getWeights(), gates));
  Value rows =
      builder.add(products, getGates(builder, op, op.getBias(), gates));
  RankedTensorType type = tensorTypeOf(rows);
  int64_t width = shapeOf(op.getOutputs()).back();
  Values states = llvm::map_to_vector(inits, [&](Value init) {
    return builder.retype(builder.widen(builder.expect(
                              init, {findExtent(op.getInput(), 1), width})),
                          type.clone({type.getDimSize(1), width}));
  });
  SmallVector<Type> results(ValueRange(states).getTypes());
  SmallVector<Type> arguments = results;
  arguments.insert(arguments.begin(), type.clone(type.getShape().drop_front()));
  results.push_back(type.clone(shapeOf(op.getOutputs())));
  auto scan = ScanOp::create(builder, results, rows, states, op.getReverse());
  Block *body =
      builder.createBlock(&scan.getBodyRegion(), {}, arguments,
                          SmallVector<Location>(arguments.size(), op.getLoc()));
  Values next = step(body->getArgument(0), body->getArguments().drop_front());
  for (auto [state, carry] : llvm::zip_equal(next, states))
    state = builder.retype(state, carry.getType());
  next.push_back(Value(next.front()));
  YieldOp::create(builder, next);

  builder.setInsertionPointAfter(scan);
  Values outputs = llvm::map_to_vector(scan.getResults(), [&](Value result) {
    return builder.convert(result, op.getInput().getType());
  });
  std::rotate(outputs.begin(), outputs.end() - 1, outputs.end());
  return outputs;
}

static Values expandLstm(LstmOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Value recurrence = getGates(builder, op, op.getRecurrence(), 4);
  auto step = [&](Value row, ValueRange states) -> Values {
    Values gates = split(
        builder,
        builder.add(row, MatmulOp::create(builder, states[0], recurrence)), 4);
    for (auto [gate, kind] :
         llvm::zip_equal(gates, std::array{Kind::Sigmoid, Kind::Sigmoid,
                                           Kind::Tanh, Kind::Sigmoid}))
      gate = builder.apply(kind, gate);
    Value kept = builder.mul(gates[1], states[1]);
    Value cell = builder.add(kept, builder.mul(gates[0], gates[2]));
    return {builder.mul(gates[3], builder.apply(Kind::Tanh, cell)), cell};
  };
  return buildLayer(builder, op, 4, {op.getHidden(), op.getCell()}, step);
}

static Values expandGru(GruOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Value recurrence = getGates(builder, op, op.getRecurrence(), 3);
  Value bias = getGates(builder, op, op.getRecurrenceBias(), 3);
  auto step = [&](Value row, ValueRange states) -> Values {
    Values x = split(builder, row, 3);
    Values h = split(
        builder,
        builder.add(MatmulOp::create(builder, states[0], recurrence), bias), 3);
    Value reset = builder.apply(Kind::Sigmoid, builder.add(x[0], h[0]));
    Value update = builder.apply(Kind::Sigmoid, builder.add(x[1], h[1]));
    Value candidate =
        builder.apply(Kind::Tanh, builder.add(x[2], builder.mul(reset, h[2])));
    Value fresh =
        builder.mul(builder.sub(builder.constant(row, 1), update), candidate);
    return {builder.add(fresh, builder.mul(update, states[0]))};
  };
  return buildLayer(builder, op, 3, op.getHidden(), step);
}

void exg::attachRecurrentSequences(MLIRContext *context) {
  attachSequences<expandLstm, expandGru>(context);
}
