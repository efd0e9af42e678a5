//===- ComputedTaps.cpp - The filter of a resize, as ops ------------------===//

#include "Transforms/Expand/ComputedTaps.h"

#include "IR/Sizes.h"
#include <cmath>

using namespace mlir;
using namespace mlir::exg;

using Kind = ElementwiseKind;

int64_t exg::getReach(ResizeOp op) {
  return std::ceil(op.getStretch().convertToDouble() *
                   (op.getKind() == ResizeKind::Cubic ? 2 : 1));
}

Value ComputedTaps::clamp(Value x, Value least, Value greatest) {
  return builder.apply(Kind::Min,
                       {builder.apply(Kind::Max, {x, least}), greatest});
}

ComputedTaps::ComputedTaps(SequenceBuilder &builder, ResizeOp op)
    : builder(builder), op(op), positions(op.getComputedPositions()) {
  if (std::optional<ArrayRef<double>> given = op.getPositions())
    positions = arith::ConstantOp::create(
        builder, DenseElementsAttr::get(
                     RankedTensorType::get(given->size(), builder.getF64Type()),
                     *given));
  size = findExtent(positions, 0);
  last = builder.count(positions, findExtent(op.getInput(), op.getAxis()) - 1);
  Value zero = number(0), least = number(-kMaxBufferBytes),
        greatest = number(kMaxBufferBytes);
  Value isNumber = builder.apply(Kind::Eq, {positions, positions});
  positions = builder.apply(
      Kind::Select, {isNumber, clamp(positions, least, greatest), zero});
}

Value ComputedTaps::buildNearest() {
  Value nearest =
      builder.apply(Kind::Floor, builder.add(positions, number(0.5)));
  return builder.convert(clamp(nearest, number(0), last), builder.getI64Type());
}

Value ComputedTaps::weigh(Value distance) {
  auto ifBelow = [&](Value x, double limit, Value below, Value other) {
    return builder.apply(
        Kind::Select,
        {builder.apply(Kind::Lt, {x, number(limit)}), below, other});
  };
  Value whole = builder.apply(Kind::Round, distance);
  Value x = ifBelow(builder.apply(Kind::Abs, builder.sub(distance, whole)),
                    kRoundingError, whole, distance);
  Value zero = number(0);
  if (op.getKind() == ResizeKind::Linear)
    return builder.apply(Kind::Max, {builder.sub(number(1), x), zero});

  // Keys' two cubics, by Horner's rule.
  double slope = op.getSlope().convertToDouble();
  auto evaluate = [&](std::array<double, 4> coefficients) {
    Value sum = number(coefficients.front());
    for (double coefficient : llvm::drop_begin(coefficients)) {
      sum = builder.mul(sum, x);
      sum = builder.add(sum, number(coefficient));
    }
    return sum;
  };
  Value inner = evaluate({slope + 2, -(slope + 3), 0, 1});
  Value outer =
      builder.mul(evaluate({1, -5, 8, -4}), builder.constant(x, slope));
  return ifBelow(x, 1, inner, ifBelow(x, 2, outer, zero));
}

std::pair<Value, Value> ComputedTaps::build(Value like) {
  int64_t reach = getReach(op);
  Value offsets = builder.table(
      positions, {2 * reach, 1},
      llvm::to_vector_of<double>(llvm::seq_inclusive(1 - reach, reach)));
  Value places = builder.add(builder.apply(Kind::Floor, positions), offsets);
  Value zero = number(0), sources = clamp(places, zero, last);
  Value distance = builder.apply(Kind::Abs, builder.sub(places, positions));
  Value weights =
      weigh(builder.div(distance, number(op.getStretch().convertToDouble())));
  if (op.getExcludeOutside())
    weights =
        builder.apply(Kind::Select, {builder.apply(Kind::Eq, {sources, places}),
                                     weights, zero});

  Value total = builder.reduceKeepingDims(ReduceKind::Sum, weights, 0);
  total = builder.apply(
      Kind::Select, {builder.apply(Kind::Eq, {total, zero}), number(1), total});
  return {builder.convert(sources, builder.getI64Type()),
          builder.convert(builder.div(weights, total), like.getType())};
}
