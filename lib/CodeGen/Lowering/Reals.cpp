//===- Reals.cpp - Building arithmetic on floats as formulas --------------===//

#include "CodeGen/Lowering/Reals.h"

#include "CodeGen/Elements/Index.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::reals;

static Type getBitsType(Real x) {
  return withElement(x.value,
                     x.builder->getIntegerType(x.isDouble() ? 64 : 32));
}

bool Real::isDouble() const { return getElementTypeOrSelf(value).isF64(); }

Real Real::constant(double number) const {
  return with(createScalarOrSplatConstant(
      *builder, builder->getLoc(), value.getType(),
      isDouble() ? APFloat(number) : APFloat(static_cast<float>(number))));
}

Value Real::integer(int64_t number) const {
  return createScalarOrSplatConstant(*builder, builder->getLoc(),
                                     getBitsType(*this), number);
}

Real Real::abs() const { return apply<math::AbsFOp>(); }

Real Real::withSignOf(Real other) const {
  return with(create<math::CopySignOp>(value, other.value));
}

Value Real::hasSign() const {
  Value bits = toBits();
  return create<arith::CmpIOp>(arith::CmpIPredicate::slt, bits, integer(0));
}

Real Real::toDouble() const {
  return with(
      create<arith::ExtFOp>(withElement(value, builder->getF64Type()), value));
}

Real Real::toSingle() const {
  return with(create<arith::TruncFOp>(withElement(value, builder->getF32Type()),
                                      value));
}

Value Real::toBits() const {
  return create<arith::BitcastOp>(getBitsType(*this), value);
}

Real Real::fromBits(Value bits) const {
  return with(create<arith::BitcastOp>(value.getType(), bits));
}

template <typename Op, typename... Leading>
static Real combine(Operand a, Operand b, Leading... leading) {
  Real left = a.beside(b), right = b.beside(a);
  return left.with(left.create<Op>(leading..., left.value, right.value));
}

Real reals::operator+(Operand a, Operand b) {
  return combine<arith::AddFOp>(a, b);
}
Real reals::operator-(Operand a, Operand b) {
  return combine<arith::SubFOp>(a, b);
}
Real reals::operator*(Operand a, Operand b) {
  return combine<arith::MulFOp>(a, b);
}
Real reals::operator/(Operand a, Operand b) {
  return combine<arith::DivFOp>(a, b);
}
Value reals::operator<(Operand a, Operand b) {
  return combine<arith::CmpFOp>(a, b, arith::CmpFPredicate::OLT).value;
}
Value reals::operator>(Operand a, Operand b) {
  return combine<arith::CmpFOp>(a, b, arith::CmpFPredicate::OGT).value;
}
Value reals::equals(Operand a, Operand b) {
  return combine<arith::CmpFOp>(a, b, arith::CmpFPredicate::OEQ).value;
}

Real reals::select(Value condition, Operand ifTrue, Operand ifFalse) {
  return combine<arith::SelectOp>(ifTrue, ifFalse, condition);
}

Real reals::clamp(Real x, double least, double most) {
  x = select(x < least, least, x);
  return select(x > most, most, x);
}

Real reals::multiplyAdd(Real a, Operand b, Operand c) {
  constexpr auto kFusible = arith::FastMathFlags::contract;
  Value product = a.create<arith::MulFOp>(a.value, b.beside(a).value, kFusible);
  return a.with(a.create<arith::AddFOp>(c.beside(a).value, product, kFusible));
}

/// Estrin's scheme, whose chain of steps is half as long as Horner's. A loop
/// with a small state waits on that chain.
Real reals::evaluatePolynomial(Real x, ArrayRef<double> coefficients) {
  SmallVector<Real> terms;
  for (double coefficient : coefficients)
    terms.push_back(x.constant(coefficient));
  for (; terms.size() > 1; x = x * x) {
    SmallVector<Real> pairs;
    for (size_t k = 0; k + 1 < terms.size(); k += 2)
      pairs.push_back(multiplyAdd(terms[k + 1], x, terms[k]));
    if (terms.size() % 2 != 0)
      pairs.push_back(terms.back());
    terms = std::move(pairs);
  }
  return terms.front();
}

Whole::Whole(Real x, double scale, double offset) : number(x) {
  // Adding this leaves the whole number in the low bits.
  Real rounder = x.constant(std::ldexp(1.5, x.getFractionBits()));
  Real shifted = offset == 0 ? multiplyAdd(x, scale, rounder)
                             : multiplyAdd(x, scale, offset) + rounder;
  number = shifted - rounder;
  Value own = shifted.toBits();
  bits = x.create<arith::SubIOp>(own, rounder.toBits());
}
