//===- Scalars.cpp - The interpreter's arithmetic -------------------------===//
//
// A float op is computed in double precision by the C library and rounded to
// its type. For +, -, *, / and sqrt that equals rounding once.
//
//===----------------------------------------------------------------------===//

#include "Execution/Interpreter/Scalars.h"

#include "IR/AffineValues.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::interpreter;

static constexpr auto kToNearest = APFloat::rmNearestTiesToEven;

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}
static double toDouble(Scalar value) { return llvm::bit_cast<double>(value); }

static APFloat convert(APFloat value, Type type) {
  bool losesInfo = false;
  value.convert(cast<FloatType>(type).getFloatSemantics(), kToNearest,
                &losesInfo);
  return value;
}

static Scalar roundTo(Type type, double value) {
  if (type.isF32())
    value = static_cast<float>(value);
  else if (!type.isF64())
    value = convert(APFloat(value), type).convertToDouble();
  return llvm::bit_cast<Scalar>(value);
}

Scalar interpreter::fromBits(const APInt &bits, Type type) {
  if (auto real = dyn_cast<FloatType>(type))
    return llvm::bit_cast<Scalar>(
        APFloat(real.getFloatSemantics(), bits).convertToDouble());
  return bits.zextOrTrunc(getWidth(type)).getZExtValue();
}

APInt interpreter::toBits(Scalar value, Type type) {
  if (type.isFloat())
    return convert(APFloat(toDouble(value)), type).bitcastToAPInt();
  return {getWidth(type), value};
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// The smaller of two numbers, with -0 below +0, or NaN if either is.
static double minimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

using FloatFunction = double (*)(const double *);

/// The ops from floats to a float or a truth value, by name without dialect.
static const llvm::StringMap<FloatFunction> &getFloatFunctions() {
#define FUNCTION(name, expr)                                                   \
  {                                                                            \
    name, [](const double *x) -> double { return expr; }                       \
  }
#define FROM_C(name) FUNCTION(#name, std::name(x[0]))
  // clang-format off
  static const llvm::StringMap<FloatFunction> functions = {
      FUNCTION("addf", x[0] + x[1]),
      FUNCTION("subf", x[0] - x[1]),
      FUNCTION("mulf", x[0] * x[1]),
      FUNCTION("divf", x[0] / x[1]),
      FUNCTION("remf", std::fmod(x[0], x[1])),
      FUNCTION("negf", -x[0]),
      FUNCTION("extf", x[0]),
      FUNCTION("truncf", x[0]),
      FUNCTION("minimumf", minimum(x[0], x[1])),
      FUNCTION("maximumf", -minimum(-x[0], -x[1])),
      FUNCTION("minnumf", std::fmin(x[0], x[1])),
      FUNCTION("maxnumf", std::fmax(x[0], x[1])),
      FUNCTION("clampf", -minimum(-minimum(x[0], x[2]), -x[1])),
      FUNCTION("absf", std::fabs(x[0])),
      FUNCTION("powf", std::pow(x[0], x[1])),
      FUNCTION("atan2", std::atan2(x[0], x[1])),
      FUNCTION("copysign", std::copysign(x[0], x[1])),
      FUNCTION("fma", std::fma(x[0], x[1], x[2])),
      FUNCTION("rsqrt", 1 / std::sqrt(x[0])),
      FUNCTION("roundeven", std::nearbyint(x[0])),
      FROM_C(acos), FROM_C(acosh), FROM_C(asin), FROM_C(asinh), FROM_C(atan),
      FROM_C(atanh), FROM_C(cbrt), FROM_C(ceil), FROM_C(cos), FROM_C(cosh),
      FROM_C(erf), FROM_C(erfc), FROM_C(exp), FROM_C(exp2), FROM_C(expm1),
      FROM_C(floor), FROM_C(isfinite), FROM_C(isinf), FROM_C(isnan),
      FROM_C(log), FROM_C(log10), FROM_C(log1p), FROM_C(log2), FROM_C(round),
      FROM_C(sin), FROM_C(sinh), FROM_C(sqrt), FROM_C(tan), FROM_C(tanh),
      FROM_C(trunc)};
  // clang-format on
#undef FROM_C
#undef FUNCTION
  return functions;
}

static ScalarFunction getFloatFunction(StringRef name, Type type) {
  FloatFunction function = getFloatFunctions().lookup(name);
  if (!function)
    return nullptr;
  return [=](ArrayRef<Scalar> operands) {
    std::array<double, 3> x{};
    llvm::transform(operands, x.begin(), toDouble);
    double result = function(x.data());
    return type.isFloat() ? roundTo(type, result) : result != 0;
  };
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static APInt power(APInt base, APInt exponent) {
  if (exponent.isNegative() && !base.abs().isOne())
    return APInt::getZero(base.getBitWidth());
  APInt result(base.getBitWidth(), 1);
  for (; !exponent.isZero(); exponent.lshrInPlace(1), base *= base)
    if (exponent[0])
      result *= base;
  return result;
}

using IntegerFunction = APInt (*)(const APInt &, const APInt &);

/// The ops on one or two integers. A name has ":1" appended for a second
/// result.
static const llvm::StringMap<IntegerFunction> &getIntegerFunctions() {
  using namespace llvm::APIntOps;
#define FUNCTION(name, expr)                                                   \
  {                                                                            \
    name, [](const APInt &a, const APInt &b) -> APInt { return expr; }         \
  }
  static const llvm::StringMap<IntegerFunction> functions = {
      FUNCTION("addi", a + b),
      FUNCTION("subi", a - b),
      FUNCTION("muli", a * b),
      FUNCTION("divsi", a.sdiv(b)),
      FUNCTION("divui", a.udiv(b)),
      FUNCTION("remsi", a.srem(b)),
      FUNCTION("remui", a.urem(b)),
      FUNCTION("ceildivsi", RoundingSDiv(a, b, APInt::Rounding::UP)),
      FUNCTION("ceildivui", RoundingUDiv(a, b, APInt::Rounding::UP)),
      FUNCTION("floordivsi", RoundingSDiv(a, b, APInt::Rounding::DOWN)),
      FUNCTION("andi", a & b),
      FUNCTION("ori", a | b),
      FUNCTION("xori", a ^ b),
      FUNCTION("shli", a.shl(b)),
      FUNCTION("shrsi", a.ashr(b)),
      FUNCTION("shrui", a.lshr(b)),
      FUNCTION("minsi", smin(a, b)),
      FUNCTION("minui", umin(a, b)),
      FUNCTION("maxsi", smax(a, b)),
      FUNCTION("maxui", umax(a, b)),
      FUNCTION("addui_extended", a + b),
      FUNCTION("addui_extended:1", APInt(1, (a + b).ult(a))),
      FUNCTION("mulsi_extended", a * b),
      FUNCTION("mulsi_extended:1", mulhs(a, b)),
      FUNCTION("mului_extended", a * b),
      FUNCTION("mului_extended:1", mulhu(a, b)),
      FUNCTION("extsi", a.sext(64)),
      FUNCTION("extui", a),
      FUNCTION("trunci", a),
      FUNCTION("index_cast", a.sext(64)),
      FUNCTION("index_castui", a),
      FUNCTION("castsi", a.sext(64)),
      FUNCTION("castui", a),
      FUNCTION("absi", a.abs()),
      FUNCTION("ctlz", APInt(64, a.countl_zero())),
      FUNCTION("cttz", APInt(64, a.countr_zero())),
      FUNCTION("ctpop", APInt(64, a.popcount())),
      FUNCTION("ipowi", power(a, b))};
#undef FUNCTION
  return functions;
}

static ScalarFunction getIntegerFunction(StringRef name, Type operand,
                                         Type type) {
  IntegerFunction function = getIntegerFunctions().lookup(name);
  if (!function)
    return nullptr;
  bool divides = name.contains("div") || name.starts_with("rem");
  bool mayOverflow = name.contains("divsi");
  return [=](ArrayRef<Scalar> operands) -> std::optional<Scalar> {
    APInt a = toBits(operands.front(), operand),
          b = toBits(operands.back(), operand);
    if ((divides && b.isZero()) ||
        (mayOverflow && a.isMinSignedValue() && b.isAllOnes()))
      return std::nullopt;
    return fromBits(function(a, b), type);
  };
}

//===----------------------------------------------------------------------===//
// Ops between kinds of type, and ops with attributes
//===----------------------------------------------------------------------===//

static ScalarFunction getMixedFunction(StringRef name, Type from, Type to) {
  using Operands = ArrayRef<Scalar>;
  bool isSigned = name.contains("si");
  if (name == "select")
    return [](Operands x) { return x[0] ? x[1] : x[2]; };
  if (name == "bitcast")
    return [=](Operands x) { return fromBits(toBits(x[0], from), to); };
  if (name == "fpowi")
    return [=](Operands x) {
      double magnitude = std::pow(std::fabs(toDouble(x[0])),
                                  toBits(x[1], from).getSExtValue());
      return roundTo(to, x[1] % 2 ? std::copysign(magnitude, toDouble(x[0]))
                                  : magnitude);
    };
  if (name == "isnormal")
    return [=](Operands x) {
      return convert(APFloat(toDouble(x[0])), from).isNormal();
    };
  if (name == "sitofp" || name == "uitofp")
    return [=](Operands x) {
      APFloat value(cast<FloatType>(to).getFloatSemantics());
      value.convertFromAPInt(toBits(x[0], from), isSigned, kToNearest);
      return llvm::bit_cast<Scalar>(value.convertToDouble());
    };
  if (name == "fptosi" || name == "fptoui")
    return [=](Operands x) {
      llvm::APSInt value(getWidth(to), !isSigned);
      bool isExact = false;
      APFloat(toDouble(x[0]))
          .convertToInteger(value, APFloat::rmTowardZero, &isExact);
      return fromBits(value, to);
    };
  return nullptr;
}

static ScalarFunction getAttributedFunction(Operation *op) {
  using Operands = ArrayRef<Scalar>;
  Type type = op->getResult(0).getType();
  if (APInt integer; matchPattern(op->getResult(0), m_ConstantInt(&integer)))
    return [value = fromBits(integer, type)](Operands) { return value; };
  if (APFloat real(0.0); matchPattern(op->getResult(0), m_ConstantFloat(&real)))
    return [value = fromBits(real.bitcastToAPInt(), type)](Operands) {
      return value;
    };
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return [predicate = compare.getPredicate()](Operands x) {
      return arith::applyCmpPredicate(predicate, APFloat(toDouble(x[0])),
                                      APFloat(toDouble(x[1])));
    };
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return [map = apply.getMap()](Operands x) {
      return exg::evaluate(map.getResult(0), SmallVector<int64_t>(x),
                           map.getNumDims());
    };

  std::optional<arith::CmpIPredicate> predicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    predicate = compare.getPredicate();
  else if (auto compare = dyn_cast<index::CmpOp>(op))
    predicate =
        arith::symbolizeCmpIPredicate(index::stringifyEnum(compare.getPred()));
  if (!predicate)
    return nullptr;
  return [predicate, operand = op->getOperand(0).getType()](Operands x) {
    return arith::applyCmpPredicate(*predicate, toBits(x[0], operand),
                                    toBits(x[1], operand));
  };
}

ScalarFunction interpreter::getScalarFunction(Operation *op, unsigned result) {
  auto isScalar = [](Type type) {
    return type.isIntOrIndexOrFloat() && getWidth(type) <= 64;
  };
  StringRef dialect = op->getName().getDialectNamespace();
  if (!llvm::is_contained({"affine", "arith", "index", "math"}, dialect) ||
      !llvm::all_of(op->getOperandTypes(), isScalar) ||
      !llvm::all_of(op->getResultTypes(), isScalar))
    return nullptr;
  if (ScalarFunction function = getAttributedFunction(op);
      function || op->getNumOperands() == 0)
    return function;

  // The index dialect names its ops as arith does, without the last letter.
  std::string name = op->getName().stripDialect().str() +
                     (dialect == "index" ? "i" : "") + (result ? ":1" : "");
  Type operand = op->getOperands().back().getType(),
       type = op->getResult(result).getType();
  if (ScalarFunction function = getMixedFunction(name, operand, type))
    return function;
  return operand.isFloat() ? getFloatFunction(name, type)
                           : getIntegerFunction(name, operand, type);
}
