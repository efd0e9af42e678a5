//===- HiddenTerms.cpp - Terms of a reduction that a mask hides -----------===//
//
// Evaluates the body of a reduction for a whole box of trips at once, back
// through the elementwise kernels that feed it. Indices and constant integers
// are ranges, so a comparison of row and column may be decided. Any other
// constant is known if it is uniform in the box. From there, -inf is followed
// through a softmax:
//
//   select(false, x, -inf)  ->  exp(-inf - maximum)  ->  sum + 0 * value
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/HiddenTerms.h"

#include "Analysis/Bounds.h"
#include "Analysis/Constants.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include <variant>

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The floats that matter. `NoWeight` is `exp(-inf)`, times anything.
enum class Float : uint8_t {
  Unknown,
  MinusInfinity,
  Positive,
  NoWeight,
  Accumulator
};

/// What holds for a scalar in all trips.
using Fact = std::variant<Float, ConstantIntRanges>;

class Evaluator {
public:
  explicit Evaluator(ArrayRef<Interval> box) : box(box) {}

  /// Returns what `op` yields at `access`, for its result with that `number`.
  Fact evaluateBody(linalg::GenericOp op, AffineMap access, unsigned number);

  bool hasMetNoWeight = false;

private:
  Fact evaluate(Value value, AffineMap access);
  Fact evaluateOnce(Value value, AffineMap access);
  Fact evaluateConstant(ElementsAttr value, AffineMap access) const;
  Fact evaluateStep(Operation *step, ArrayRef<Fact> operands);

  ArrayRef<Interval> box;
  DenseMap<std::pair<Value, AffineMap>, Fact> known;
};
} // namespace

static Fact getUnknown(Type type) {
  if (type.isIntOrIndex())
    return ConstantIntRanges::maxRange(getBitWidth(type));
  return Float::Unknown;
}

static Fact describe(Type type, const APInt &bits) {
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType)
    return ConstantIntRanges::constant(bits);
  APFloat number(floatType.getFloatSemantics(), bits);
  if (number.isNegInfinity())
    return Float::MinusInfinity;
  return number.isFiniteNonZero() && !number.isNegative() ? Float::Positive
                                                          : Float::Unknown;
}

static Fact describe(Attribute scalar, Type type) {
  if (auto integer = dyn_cast<IntegerAttr>(scalar))
    return describe(type, integer.getValue());
  if (auto number = dyn_cast<FloatAttr>(scalar))
    return describe(type, number.getValue().bitcastToAPInt());
  return getUnknown(type);
}

/// Whether `test` holds at the offset of each element within `box`.
static bool holdsThroughout(ArrayRef<Interval> box, ArrayRef<int64_t> strides,
                            int64_t offset, function_ref<bool(int64_t)> test) {
  if (box.empty())
    return test(offset);
  return llvm::all_of(
      llvm::seq_inclusive(box.front().least, box.front().greatest),
      [&](int64_t index) {
        return holdsThroughout(box.drop_front(), strides.drop_front(),
                               offset + index * strides.front(), test);
      });
}

Fact Evaluator::evaluateConstant(ElementsAttr value, AffineMap access) const {
  Type type = value.getElementType();
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    return describe(splat.getSplatValue<Attribute>(), type);
  if (!hasBytes(value))
    return getUnknown(type);
  SmallVector<Interval> part;
  for (AffineExpr index : access.getResults()) {
    std::optional<Interval> values = findInterval(index, box);
    if (!values)
      return getUnknown(type);
    part.push_back(*values);
  }

  // A dense attribute is read in place, since it may hold bits.
  auto dense = dyn_cast<DenseElementsAttr>(value);
  auto readBits = [&](int64_t offset) {
    if (dense)
      return type.isIntOrIndex()
                 ? dense.getValues<APInt>()[offset]
                 : dense.getValues<APFloat>()[offset].bitcastToAPInt();
    int64_t bytes = getElementBytes(type);
    APInt bits(8 * bytes, 0);
    const char *element =
        cast<DenseResourceElementsAttr>(value).getData().data() +
        offset * bytes;
    llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(element),
                            bytes);
    return bits.trunc(getBitWidth(type));
  };
  SmallVector<int64_t> strides =
      computeStrides(value.getShapedType().getShape());
  APInt least = readBits(linearize(
      llvm::map_to_vector(part, std::mem_fn(&Interval::least)), strides));
  APInt greatest = least;
  // Only integers have a range that is worth reading on for.
  bool hasRange = type.isIntOrIndex() && !type.isInteger(1);
  if (!holdsThroughout(part, strides, 0, [&](int64_t offset) {
        APInt bits = readBits(offset);
        least = llvm::APIntOps::smin(least, bits);
        greatest = llvm::APIntOps::smax(greatest, bits);
        return hasRange || least == greatest;
      }))
    return getUnknown(type);
  return hasRange ? ConstantIntRanges::fromSigned(least, greatest)
                  : describe(type, least);
}

/// `a` and `b` are the first and the last operand.
static Float evaluateFloat(Operation *step, Float a, Float b) {
  auto either = [&](Float kind) { return a == kind || b == kind; };
  auto are = [&](Float first, Float second) {
    return (a == first && b == second) || (a == second && b == first);
  };
  auto keepIf = [](bool holds, Float kind) {
    return holds ? kind : Float::Unknown;
  };
  return llvm::TypeSwitch<Operation *, Float>(step)
      .Case([&](arith::ExtFOp) { return keepIf(a != Float::Accumulator, a); })
      .Case([&](arith::TruncFOp) {
        return keepIf(a == Float::MinusInfinity || a == Float::NoWeight, a);
      })
      .Case([&](arith::AddFOp) {
        return are(Float::Accumulator, Float::NoWeight)
                   ? Float::Accumulator
                   : keepIf(either(Float::MinusInfinity) &&
                                !either(Float::Accumulator),
                            Float::MinusInfinity);
      })
      .Case([&](arith::SubFOp) { return keepIf(a == Float::MinusInfinity, a); })
      .Case([&](arith::MulFOp) {
        return either(Float::NoWeight)
                   ? Float::NoWeight
                   : keepIf(are(Float::MinusInfinity, Float::Positive),
                            Float::MinusInfinity);
      })
      .Case([&](arith::DivFOp) {
        return keepIf(a == Float::NoWeight ||
                          (a == Float::MinusInfinity && b == Float::Positive),
                      a);
      })
      .Case([&](arith::MaximumFOp) {
        return keepIf(are(Float::Accumulator, Float::MinusInfinity),
                      Float::Accumulator);
      })
      .Case([&](math::ExpOp) {
        return keepIf(a == Float::MinusInfinity, Float::NoWeight);
      })
      .Default(Float::Unknown);
}

Fact Evaluator::evaluateStep(Operation *step, ArrayRef<Fact> operands) {
  Type type = step->getResult(0).getType();
  if (isa<arith::SelectOp>(step) && step->getOperand(0).getType().isInteger(1))
    if (std::optional<APInt> condition =
            std::get<ConstantIntRanges>(operands[0]).getConstantValue())
      return operands[condition->isZero() ? 2 : 1];
  auto isFloat = [](const Fact &fact) {
    return std::holds_alternative<Float>(fact);
  };
  if (type.isIntOrIndex() && llvm::none_of(operands, isFloat))
    return inferRange(step, llvm::map_to_vector(operands, [](const Fact &fact) {
                        return std::get<ConstantIntRanges>(fact);
                      }));
  if (operands.empty() || !llvm::all_of(operands, isFloat))
    return getUnknown(type);

  Float a = std::get<Float>(operands.front()),
        b = std::get<Float>(operands.back());
  // Exporters replace the NaN of a row that is all hidden.
  if (auto test = dyn_cast<arith::CmpFOp>(step);
      test && type.isInteger(1) && a == Float::NoWeight && b == Float::NoWeight)
    return describe(
        type, APInt(1, arith::applyCmpPredicate(test.getPredicate(),
                                                APFloat(0.0), APFloat(0.0))));
  if (!type.isFloat())
    return getUnknown(type);
  Float result = evaluateFloat(step, a, b);
  hasMetNoWeight |= result == Float::NoWeight;
  return result;
}

Fact Evaluator::evaluateBody(linalg::GenericOp op, AffineMap access,
                             unsigned number) {
  LoopNest nest = *LoopNest::get(op);
  DenseMap<Value, Fact> facts;
  auto lookUp = [&](Value value) -> Fact {
    if (auto found = facts.find(value); found != facts.end())
      return found->second;
    if (isa<ShapedType>(value.getType()))
      return Float::Unknown;
    if (value.getParentBlock() != op.getBody())
      return evaluate(value, access);
    OpOperand &operand = *op.getMatchingOpOperand(cast<BlockArgument>(value));
    if (nest.isReduction() && op.isDpsInit(&operand))
      return value.getType().isFloat() ? Float::Accumulator
                                       : getUnknown(value.getType());
    return evaluate(operand.get(), getAccess(operand, access));
  };

  for (Operation &step : op.getBody()->without_terminator()) {
    for (Value result : step.getResults())
      facts[result] = getUnknown(result.getType());
    if (step.getNumResults() != 1 || step.getNumRegions() != 0)
      continue;
    Value result = step.getResult(0);
    if (auto loop = dyn_cast<linalg::IndexOp>(step)) {
      if (auto values = findInterval(
              nest.getLoopsAt(access).getResult(loop.getDim()), box))
        facts[result] = ConstantIntRanges::fromSigned(
            APInt(64, values->least), APInt(64, values->greatest));
    } else {
      Fact fact =
          isa<arith::ConstantOp>(step)
              ? evaluateOnce(result, access)
              : evaluateStep(&step,
                             llvm::map_to_vector(step.getOperands(), lookUp));
      facts[result] = fact;
    }
  }
  return lookUp(op.getBody()->getTerminator()->getOperand(number));
}

Fact Evaluator::evaluateOnce(Value value, AffineMap access) {
  Type type = getElementTypeOrSelf(value);
  if (Attribute constant; matchPattern(value, m_Constant(&constant))) {
    auto elements = dyn_cast<ElementsAttr>(constant);
    if (!elements)
      return describe(constant, type);
    return isa<TensorType>(value.getType()) ? evaluateConstant(elements, access)
                                            : getUnknown(type);
  }
  auto result = dyn_cast<OpResult>(value);
  if (!result) {
    auto kernel = dyn_cast<KernelOp>(value.getParentBlock()->getParentOp());
    return kernel ? evaluate(kernel.getOperand(
                                 cast<BlockArgument>(value).getArgNumber()),
                             access)
                  : getUnknown(type);
  }
  Operation *op = result.getOwner();
  if (auto kernel = dyn_cast<KernelOp>(op))
    return evaluate(
        kernel.getBody()->getTerminator()->getOperand(result.getResultNumber()),
        access);
  if (isLinearView(op))
    return evaluate(op->getOperand(0), getAccess(op->getOpOperand(0), access));
  if (std::optional<LoopNest> nest = LoopNest::get(op);
      nest && !nest->isReduction())
    return evaluateBody(cast<linalg::GenericOp>(op), access,
                        result.getResultNumber());
  return getUnknown(type);
}

Fact Evaluator::evaluate(Value value, AffineMap access) {
  // A mask lies a few kernels back, and not at the far end of a program.
  constexpr size_t kMaxValues = 256;
  Fact unknown = getUnknown(getElementTypeOrSelf(value));
  if (known.size() >= kMaxValues)
    return unknown;
  if (auto [entry, isNew] = known.try_emplace({value, access}, unknown); !isNew)
    return entry->second;
  Fact fact = evaluateOnce(value, access);
  return known[{value, access}] = fact;
}

Terms exg::judgeTerms(const KernelSpace &space, ArrayRef<Interval> box) {
  if (space.reduction->getNumResults() != 1)
    return Terms::MayCount;
  Evaluator evaluator(box);
  Fact next = evaluator.evaluateBody(space.reduction, space.reductionAccess, 0);
  if (const auto *kind = std::get_if<Float>(&next);
      !kind || *kind != Float::Accumulator)
    return Terms::MayCount;
  return evaluator.hasMetNoWeight ? Terms::Hidden : Terms::Neutral;
}
