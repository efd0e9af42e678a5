//===- ElementBuilder.h - Writing the body of a generic ---------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_ELEMENTBUILDER_H
#define EXG_TRANSFORMS_EXPAND_ELEMENTBUILDER_H

#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::exg {

/// Builds scalar ops on elements and their indices.
class ElementBuilder : public ImplicitLocOpBuilder {
public:
  explicit ElementBuilder(const ImplicitLocOpBuilder &body)
      : ImplicitLocOpBuilder(body) {}

  template <typename Op>
  Value apply(Value a, Value b) {
    return Op::create(*this, a, b);
  }
  Value add(Value a, Value b) { return apply<arith::AddIOp>(a, b); }
  Value sub(Value a, Value b) { return apply<arith::SubIOp>(a, b); }
  Value min(Value a, Value b) { return apply<arith::MinUIOp>(a, b); }
  Value both(Value a, Value b) { return apply<arith::AndIOp>(a, b); }
  Value either(Value a, Value b) { return apply<arith::OrIOp>(a, b); }
  Value negate(Value condition) {
    return apply<arith::XOrIOp>(condition, truth(true));
  }
  Value isEqual(Value a, Value b) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, a, b);
  }
  Value isBelow(Value a, Value b) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, a, b);
  }
  /// Whether `position` lies in [0, size).
  Value isWithin(Value position, const Extent &size) {
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, position,
                                 index(size));
  }
  /// Returns the number in [0, last] that is closest to `position`.
  Value clamp(Value position, const Extent &last) {
    return min(apply<arith::MaxSIOp>(position, index(0)), index(last));
  }
  /// Returns `position`, or else the last along dimension `dim` of `tensor`.
  Value limit(Value position, Value tensor, unsigned dim);
  Value toIndex(Value integer);
  Value select(Value condition, Value a, Value b) {
    return arith::SelectOp::create(*this, condition, a, b);
  }
  SmallVector<Value> choose(Value condition, ValueRange a, ValueRange b);

  Value truth(bool value) {
    return arith::ConstantIntOp::create(*this, value, 1);
  }
  Value index(const Extent &value) {
    return buildExtent(*this, getLoc(), value);
  }
  Value loop(unsigned number);
  SmallVector<Value> loops(unsigned count);

  /// Reads the same element of each of `tensors`.
  SmallVector<Value> read(ValueRange tensors, ValueRange indices);
  /// Repeats the ops of `region` on `first` and then `second` as its arguments.
  /// Returns what it yields.
  SmallVector<Value> evaluate(Region &region, ValueRange first,
                              ValueRange second);
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_ELEMENTBUILDER_H
