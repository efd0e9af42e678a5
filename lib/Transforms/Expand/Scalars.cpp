//===- Scalars.cpp - What each elementwise kind computes ------------------===//

#include "Transforms/Expand/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;
using Kind = ElementwiseKind;

Value exg::buildZero(ImplicitLocOpBuilder &builder, Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  Value part = buildZero(builder, complex.getElementType());
  return complex::CreateOp::create(builder, type, part, part);
}

TypedAttr exg::getNeutralElement(Kind kind, Type type) {
  Builder builder(type.getContext());
  if (kind == Kind::Add || kind == Kind::Or)
    return builder.getZeroAttr(type);
  if (kind == Kind::Mul || kind == Kind::And)
    return builder.getOneAttr(type);
  bool isLowest = kind == Kind::Max;
  if (auto real = dyn_cast<FloatType>(type))
    return builder.getFloatAttr(
        type, APFloat::getInf(real.getFloatSemantics(), isLowest));
  unsigned width = type.getIntOrFloatBitWidth();
  return builder.getIntegerAttr(type, isLowest
                                          ? APInt::getSignedMinValue(width)
                                          : APInt::getSignedMaxValue(width));
}

namespace {
class ScalarBuilder {
public:
  ScalarBuilder(ImplicitLocOpBuilder &builder, ValueRange operands)
      : builder(builder), operands(operands), type(operands.back().getType()) {}

  Value build(Kind kind);

private:
  template <typename FloatOp, typename IntegerOp = FloatOp>
  Value apply() {
    if (type.isFloat())
      return FloatOp::create(builder, operands)->getResult(0);
    return IntegerOp::create(builder, operands)->getResult(0);
  }
  Value apply(Kind kind, ValueRange others) {
    return buildScalar(builder, kind, others);
  }
  Value compare(arith::CmpFPredicate forFloats,
                arith::CmpIPredicate forIntegers) {
    if (type.isFloat())
      return arith::CmpFOp::create(builder, forFloats, operands[0],
                                   operands[1]);
    return arith::CmpIOp::create(builder, forIntegers, operands[0],
                                 operands[1]);
  }
  Value constant(int value) {
    TypedAttr attribute =
        type.isFloat()
            ? TypedAttr(builder.getFloatAttr(type, value))
            : builder.getIntegerAttr(
                  type,
                  APInt(64, value, true).trunc(type.getIntOrFloatBitWidth()));
    return arith::ConstantOp::create(builder, attribute);
  }

  ImplicitLocOpBuilder &builder;
  ValueRange operands;
  Type type;
};
} // namespace

Value ScalarBuilder::build(Kind kind) {
  using FloatTest = arith::CmpFPredicate;
  using IntegerTest = arith::CmpIPredicate;
  Value x = operands.front();
  // clang-format off
  switch (kind) {
  case Kind::Add:    return apply<arith::AddFOp, arith::AddIOp>();
  case Kind::Sub:    return apply<arith::SubFOp, arith::SubIOp>();
  case Kind::Mul:    return apply<arith::MulFOp, arith::MulIOp>();
  case Kind::Div:    return apply<arith::DivFOp, arith::DivSIOp>();
  case Kind::Rem:    return apply<arith::RemFOp, arith::RemSIOp>();
  case Kind::Min:    return apply<arith::MinimumFOp, arith::MinSIOp>();
  case Kind::Max:    return apply<arith::MaximumFOp, arith::MaxSIOp>();
  case Kind::Abs:    return apply<math::AbsFOp, math::AbsIOp>();
  case Kind::Pow:    return apply<math::PowFOp>();
  case Kind::Exp:    return apply<math::ExpOp>();
  case Kind::Log:    return apply<math::LogOp>();
  case Kind::Sqrt:   return apply<math::SqrtOp>();
  case Kind::Rsqrt:  return apply<math::RsqrtOp>();
  case Kind::Tanh:   return apply<math::TanhOp>();
  case Kind::Erf:    return apply<math::ErfOp>();
  case Kind::Sin:    return apply<math::SinOp>();
  case Kind::Cos:    return apply<math::CosOp>();
  case Kind::Floor:  return apply<math::FloorOp>();
  case Kind::Ceil:   return apply<math::CeilOp>();
  case Kind::Round:  return apply<math::RoundEvenOp>();
  case Kind::And:    return apply<arith::AndIOp>();
  case Kind::Or:     return apply<arith::OrIOp>();
  case Kind::Xor:    return apply<arith::XOrIOp>();
  case Kind::Select: return apply<arith::SelectOp>();
  case Kind::Eq:     return compare(FloatTest::OEQ, IntegerTest::eq);
  case Kind::Ne:     return compare(FloatTest::UNE, IntegerTest::ne);
  case Kind::Lt:     return compare(FloatTest::OLT, IntegerTest::slt);
  case Kind::Le:     return compare(FloatTest::OLE, IntegerTest::sle);
  case Kind::Gt:     return compare(FloatTest::OGT, IntegerTest::sgt);
  case Kind::Ge:     return compare(FloatTest::OGE, IntegerTest::sge);
  case Kind::Not:    return apply(Kind::Xor, {x, constant(-1)});
  case Kind::Relu:   return apply(Kind::Max, {x, constant(0)});
  // clang-format on
  case Kind::Neg:
    return type.isFloat() ? apply<arith::NegFOp>()
                          : apply(Kind::Sub, {constant(0), x});
  case Kind::Reciprocal:
    return apply(Kind::Div, {constant(1), x});
  case Kind::Sigmoid:
    return apply(
        Kind::Reciprocal,
        apply(Kind::Add, {apply(Kind::Exp, apply(Kind::Neg, x)), constant(1)}));
  }
  llvm_unreachable("every kind is handled");
}

Value exg::buildScalar(ImplicitLocOpBuilder &builder, Kind kind,
                       ValueRange operands) {
  return ScalarBuilder(builder, operands).build(kind);
}
