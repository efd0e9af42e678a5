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
  int64_t rows = shapeOf(gates)[0], width = shapeOf(gates)[1] / count;
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t part) -> Value {
    return SliceOp::create(builder, gates, Shape{0, part * width},
                           Shape{rows, width});
  });
}

/// Builds the scan of a layer. `step` takes one row of `input @ weights + bias`
/// and the states, and returns the next states, the hidden one first.
template <typename LayerOp>
static Values buildLayer(SequenceBuilder &builder, LayerOp op, ValueRange inits,
                         function_ref<Values(Value, ValueRange)> step) {
  Value products = MatmulOp::create(builder, builder.widen(op.getInput()),
                                    builder.widen(op.getWeights()));
  Value rows = builder.add(products, builder.widen(op.getBias()));
  Values states = llvm::map_to_vector(
      inits, [&](Value init) { return builder.widen(init); });

  RankedTensorType type = tensorTypeOf(rows);
  SmallVector<Type> results(ValueRange(states).getTypes());
  SmallVector<Type> arguments = results;
  arguments.insert(arguments.begin(), type.clone(type.getShape().drop_front()));
  results.push_back(type.clone(shapeOf(op.getOutputs())));
  auto scan = ScanOp::create(builder, results, rows, states, op.getReverse());
  Block *body =
      builder.createBlock(&scan.getBodyRegion(), {}, arguments,
                          SmallVector<Location>(arguments.size(), op.getLoc()));
  Values next = step(body->getArgument(0), body->getArguments().drop_front());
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
  Value recurrence = builder.widen(op.getRecurrence());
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
  return buildLayer(builder, op, {op.getHidden(), op.getCell()}, step);
}

static Values expandGru(GruOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Value recurrence = builder.widen(op.getRecurrence());
  Value bias = builder.widen(op.getRecurrenceBias());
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
  return buildLayer(builder, op, op.getHidden(), step);
}

void exg::attachRecurrentSequences(MLIRContext *context) {
  attachSequences<expandLstm, expandGru>(context);
}
