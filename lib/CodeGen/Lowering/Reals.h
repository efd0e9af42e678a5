//===- Reals.h - Building arithmetic on floats as formulas ------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_REALS_H
#define EXG_CODEGEN_LOWERING_REALS_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::exg::reals {

/// A scalar or vector of `f32` or `f64`. Its operators build ops, each of which
/// rounds.
class Real {
public:
  Real(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  /// Returns `number` in the type of this.
  Real constant(double number) const;
  /// Returns `number` in the type of this one's bits.
  Value integer(int64_t number) const;
  bool isDouble() const;
  /// The bits that the significand stores, and what the exponent is offset by.
  int64_t getFractionBits() const { return isDouble() ? 52 : 23; }
  int64_t getBias() const { return isDouble() ? 1023 : 127; }

  template <typename Op, typename... Args>
  Value create(Args... args) const {
    return Op::create(*builder, args...);
  }
  /// Applies a unary op such as `math::SqrtOp`.
  template <typename Op>
  Real apply() const {
    return with(create<Op>(value));
  }
  Real with(Value other) const { return {*builder, other}; }

  Real abs() const;
  Real withSignOf(Real other) const;
  /// Is true for -0 too.
  Value hasSign() const;
  Real toDouble() const;
  Real toSingle() const;
  Value toBits() const;
  Real fromBits(Value bits) const;

  ImplicitLocOpBuilder *builder;
  Value value;
};

/// A real, or a number that takes the type of the other operand.
struct Operand {
  Operand(Real real) : real(real) {}
  Operand(double number) : number(number) {}
  Real beside(const Operand &other) const {
    return real ? *real : other.real->constant(number);
  }

  std::optional<Real> real;
  double number = 0;
};

Real operator+(Operand a, Operand b);
Real operator-(Operand a, Operand b);
Real operator*(Operand a, Operand b);
Real operator/(Operand a, Operand b);
/// These build tests that NaN fails.
Value operator<(Operand a, Operand b);
Value operator>(Operand a, Operand b);
Value equals(Operand a, Operand b);

/// One of the two must be a real.
Real select(Value condition, Operand ifTrue, Operand ifFalse);
/// NaN passes both limits.
Real clamp(Real x, double least, double most);
/// Returns `a * b + c`, which rounds once if the target can do that.
Real multiplyAdd(Real a, Operand b, Operand c);
/// The coefficients come lowest power first.
Real evaluatePolynomial(Real x, ArrayRef<double> coefficients);

/// A real that has been rounded to a whole number by adding a large one.
struct Whole {
  /// Rounds `x * scale + offset`.
  Whole(Real x, double scale, double offset = 0);

  Real number;
  /// The same as an integer, if it is below 2^21.
  Value bits;
};

} // namespace mlir::exg::reals

#endif // EXG_CODEGEN_LOWERING_REALS_H
