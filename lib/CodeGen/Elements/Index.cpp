//===- Index.cpp - Indices as linear forms --------------------------------===//

#include "CodeGen/Elements/Index.h"

#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::exg;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

//===----------------------------------------------------------------------===//
// Index
//===----------------------------------------------------------------------===//

Index Index::of(Value value, int64_t extent) {
  Index index;
  index.terms.push_back({value, 1, extent});
  return index;
}

Index Index::lane() {
  Index index;
  index.laneStride = 1;
  return index;
}

Index Index::operator+(const Index &other) const {
  Index sum = *this;
  sum.constant += other.constant;
  sum.laneStride += other.laneStride;
  for (const Term &term : other.terms) {
    Term *same = llvm::find_if(
        sum.terms, [&](const Term &own) { return own.value == term.value; });
    if (same == sum.terms.end())
      sum.terms.push_back(term);
    else if (same->coefficient == -term.coefficient)
      sum.terms.erase(same);
    else
      same->coefficient += term.coefficient;
  }
  return sum;
}

Index Index::operator*(int64_t factor) const {
  if (factor == 0)
    return 0;
  Index product = *this;
  product.constant *= factor;
  product.laneStride *= factor;
  for (Term &term : product.terms)
    term.coefficient *= factor;
  return product;
}

Index Index::atLane(int64_t lane) const {
  Index index = *this;
  index.constant += lane * std::exchange(index.laneStride, 0);
  return index;
}

Index Index::undoDivisions() const {
  for (const Term &whole : terms) {
    auto quotient = whole.value.getDefiningOp<arith::DivUIOp>();
    std::optional<int64_t> divisor =
        quotient ? getConstantIntValue(quotient.getRhs()) : std::nullopt;
    for (const Term &rest : divisor ? ArrayRef(terms) : ArrayRef<Term>()) {
      auto remainder = rest.value.getDefiningOp<arith::RemUIOp>();
      if (remainder &&
          llvm::equal(remainder->getOperands(), quotient->getOperands()) &&
          whole.coefficient == *divisor * rest.coefficient)
        return (*this + of(whole.value) * -whole.coefficient +
                (of(quotient.getLhs(), whole.extent * *divisor) +
                 of(rest.value) * -1) *
                    rest.coefficient)
            .undoDivisions();
    }
  }
  return *this;
}

int64_t Index::getKnownDivisor() const {
  int64_t divisor = std::abs(constant);
  for (const Term &term : terms)
    divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

bool Index::isIrregular() const {
  return llvm::any_of(terms,
                      [](const Term &term) { return isVector(term.value); });
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

std::pair<int64_t, int64_t> LaneBuilder::getRange(const Index &index) const {
  int64_t least = index.constant, greatest = index.constant;
  auto widen = [&](int64_t coefficient, int64_t extent) {
    // An open extent times a stride may not fit.
    constexpr uint64_t kFar = uint64_t{1} << 58;
    auto reach = static_cast<int64_t>(std::min(
        kFar, llvm::SaturatingMultiply<uint64_t>(
                  std::abs(coefficient), std::max<int64_t>(extent - 1, 0))));
    (coefficient < 0 ? least : greatest) += coefficient < 0 ? -reach : reach;
  };
  widen(index.laneStride, lanes);
  for (const Index::Term &term : index.terms)
    widen(term.coefficient, term.extent);
  return {least, greatest};
}

std::pair<Index, Index> LaneBuilder::buildDivision(const Index &index,
                                                   int64_t divisor) {
  Value value = build(index);
  Value by = buildConstant(value.getType(), divisor);
  return {Index::of(create<arith::DivUIOp>(value, by),
                    getRange(index).second / divisor + 1),
          Index::of(create<arith::RemUIOp>(value, by), divisor)};
}

std::pair<Index, Index> LaneBuilder::divide(const Index &index,
                                            int64_t divisor) {
  if (divisor == 1)
    return {index, 0};
  // Multiples of the divisor go straight to the quotient.
  Index quotient, rest = index;
  rest.terms.clear();
  int64_t grain = divisor;
  for (Index::Term term : index.terms) {
    if (term.coefficient % divisor == 0) {
      term.coefficient /= divisor;
      quotient.terms.push_back(term);
    } else {
      grain = std::gcd(grain, term.coefficient);
      rest.terms.push_back(term);
    }
  }
  quotient.constant = llvm::divideFloorSigned(getRange(rest).first, divisor);
  rest.constant -= quotient.constant * divisor;
  if (getRange(rest).second < divisor)
    return {quotient, rest};

  // The terms move in steps of `grain`. What stays within one step cannot
  // affect the quotient, so lanes that were neighbours remain so.
  Index fine =
      Index::lane() * rest.laneStride + llvm::mod(rest.constant, grain);
  if (auto [least, greatest] = getRange(fine); least < 0 || greatest >= grain) {
    auto [more, remainder] = buildDivision(rest, divisor);
    return {quotient + more, remainder};
  }
  Index coarse = rest + fine * -1;
  coarse.constant /= grain;
  for (Index::Term &term : coarse.terms)
    term.coefficient /= grain;
  auto [more, remainder] = buildDivision(coarse, divisor / grain);
  return {quotient + more, remainder * grain + fine};
}

std::pair<Index, Index> LaneBuilder::divide(const Index &index,
                                            const Extent &divisor) {
  if (std::optional<int64_t> constant = divisor.getConstant())
    return divide(index, *constant);
  Value value = build(index), by = buildExtent(builder, loc, divisor);
  if (isVector(value))
    by = broadcast(by);
  return {Index::of(create<arith::DivUIOp>(value, by)),
          Index::of(create<arith::RemUIOp>(value, by))};
}

Index LaneBuilder::wrap(const Index &index, int64_t length) {
  // The term with the widest range is that of the outermost loop.
  Index outer, inner = index;
  auto *widest = llvm::max_element(
      inner.terms, [](const Index::Term &a, const Index::Term &b) {
        return a.extent < b.extent;
      });
  if (widest != inner.terms.end()) {
    outer.terms.push_back(*widest);
    inner.terms.erase(widest);
  }
  auto [least, greatest] = getRange(inner);
  if (least == greatest || greatest - least >= length || !index.isUniform())
    return divide(index, length).second;
  Value place = build(divide(outer + least, length).second + inner + -least);
  return Index::of(create<arith::MinUIOp>(
                       place, create<arith::SubIOp>(place, build(length))),
                   length);
}

Index LaneBuilder::multiply(const Index &index, const Index &factor) {
  if (factor.isConstant())
    return index * factor.constant;
  // The constant stays apart, so that the rows of a tile share the rest.
  Index product = factor * index.constant, varying = index + -index.constant;
  Value by = build(factor);
  auto add = [&](Value value, Value scale) {
    product = product + Index::of(create<arith::MulIOp>(
                            value, scale, arith::IntegerOverflowFlags::nsw));
  };
  if (llvm::any_of(varying.terms, [](const Index::Term &term) {
        return !isVector(term.value);
      }))
    add(buildUniformPart(varying), by);
  if (!varying.isUniform()) {
    Value steps = buildLanePart(varying);
    add(steps, broadcast(by));
  }
  return product;
}

Index LaneBuilder::evaluate(const Extent &extent) {
  std::optional<int64_t> constant = extent.getConstant();
  return constant ? *constant : Index::of(buildExtent(builder, loc, extent));
}

void LaneBuilder::delinearize(Index flat, ArrayRef<unsigned> dims,
                              ArrayRef<Extent> extents, Point &point) {
  for (unsigned dim : llvm::reverse(dims)) {
    if (dim == dims.front())
      point[dim] = flat;
    else
      std::tie(flat, point[dim]) = divide(flat, extents[dim]);
  }
}

Index LaneBuilder::evaluate(AffineExpr expr, ArrayRef<Index> dims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Index lhs = evaluate(binary.getLHS(), dims);
  Index rhs = evaluate(binary.getRHS(), dims);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs.constant;
  case AffineExprKind::FloorDiv:
    return divide(lhs, rhs.constant).first;
  case AffineExprKind::CeilDiv:
    return divide(lhs + (rhs.constant - 1), rhs.constant).first;
  case AffineExprKind::Mod:
    return divide(lhs, rhs.constant).second;
  default:
    llvm_unreachable("indexing maps have no symbols");
  }
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value LaneBuilder::broadcast(Value value) {
  if (isVector(value))
    return value;
  return create<vector::BroadcastOp>(getVectorType(value.getType()), value);
}

Value LaneBuilder::buildConstant(Type type, int64_t value) {
  TypedAttr attribute =
      builder.getIntegerAttr(getElementTypeOrSelf(type), value);
  if (auto vector = dyn_cast<VectorType>(type))
    attribute = SplatElementsAttr::get(vector, attribute);
  return create<arith::ConstantOp>(attribute);
}

Value LaneBuilder::buildScaled(Value value, int64_t coefficient) {
  if (coefficient == 1)
    return value;
  return create<arith::MulIOp>(value,
                               buildConstant(value.getType(), coefficient),
                               arith::IntegerOverflowFlags::nsw);
}

Value LaneBuilder::buildUniformPart(const Index &index) {
  Value sum;
  auto add = [&](Value value) {
    sum = sum ? create<arith::AddIOp>(sum, value,
                                      arith::IntegerOverflowFlags::nsw)
              : value;
  };
  for (const Index::Term &term : index.terms)
    if (!isVector(term.value))
      add(buildScaled(term.value, term.coefficient));
  // The constant comes last, where it folds into an address.
  if (index.constant != 0 || !sum)
    add(buildConstant(builder.getIndexType(), index.constant));
  return sum;
}

Value LaneBuilder::buildLanePart(const Index &index) {
  SmallVector<int64_t> steps;
  for (int64_t lane : llvm::seq(lanes))
    steps.push_back(lane * index.laneStride);
  Value sum = create<arith::ConstantOp>(builder.getIndexVectorAttr(steps));
  for (const Index::Term &term : index.terms)
    if (isVector(term.value))
      sum =
          create<arith::AddIOp>(sum, buildScaled(term.value, term.coefficient));
  return sum;
}

Value LaneBuilder::build(const Index &index) {
  Value uniform = buildUniformPart(index);
  if (index.isUniform())
    return uniform;
  Value first = broadcast(uniform);
  return create<arith::AddIOp>(first, buildLanePart(index));
}
