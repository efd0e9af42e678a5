//===- Bounds.cpp - The values that an integer may take -------------------===//

#include "Analysis/Bounds.h"

#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;

static ConstantIntRanges getFullRange(Value value) {
  return ConstantIntRanges::maxRange(exg::getBitWidth(value.getType()));
}

static ConstantIntRanges findRangeWithin(OpFoldResult number, unsigned depth);

/// Returns the range of `value` if it counts the trips of a loop.
static std::optional<ConstantIntRanges> findCounterRange(Value value,
                                                         unsigned depth) {
  if (auto index = value.getDefiningOp<linalg::IndexOp>()) {
    // A body that is still being built has no op yet.
    auto nest = cast_if_present<linalg::LinalgOp>(index->getParentOp());
    int64_t extent = nest ? nest.getStaticLoopRanges()[index.getDim()]
                          : ShapedType::kDynamic;
    if (ShapedType::isDynamic(extent))
      extent = exg::kMaxBufferBytes;
    return ConstantIntRanges::fromSigned(
        APInt(64, 0), APInt(64, std::max<int64_t>(extent, 1) - 1));
  }
  auto loop = dyn_cast_if_present<LoopLikeOpInterface>(
      value.getParentBlock()->getParentOp());
  auto counted = dyn_cast_if_present<scf::ForOp>(loop.getOperation());
  if (!loop || loop.getSingleInductionVar() != value ||
      (counted && counted.getUnsignedCmp()))
    return std::nullopt;
  auto findBound = [&](std::optional<OpFoldResult> bound) {
    return bound ? findRangeWithin(*bound, depth) : getFullRange(value);
  };
  APInt first = findBound(loop.getSingleLowerBound()).smin();
  APInt end = findBound(loop.getSingleUpperBound()).smax();
  // Without a trip, any range will do.
  return ConstantIntRanges::fromSigned(first, first.slt(end) ? end - 1 : first);
}

/// Looks back through at most `depth` ops and counters.
static ConstantIntRanges findRangeWithin(OpFoldResult number, unsigned depth) {
  if (auto constant = dyn_cast<Attribute>(number))
    return ConstantIntRanges::constant(cast<IntegerAttr>(constant).getValue());
  auto value = cast<Value>(number);
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return ConstantIntRanges::constant(constant);
  if (exg::OpenDimAttr open = exg::getOpenDim(value))
    return ConstantIntRanges::fromSigned(
        APInt(64, 0),
        APInt(64, open.getBound().value_or(exg::kMaxBufferBytes)));
  // However deep it lies, it is known not to be negative.
  if (auto size = value.getDefiningOp<exg::ExtentOp>())
    return exg::inferRange(size,
                           size.getBound() && depth != 0
                               ? findRangeWithin(size.getBound(), depth - 1)
                               : getFullRange(value));
  if (depth == 0)
    return getFullRange(value);
  if (std::optional<ConstantIntRanges> range =
          findCounterRange(value, depth - 1))
    return *range;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumResults() != 1 ||
      !llvm::all_of(op->getOperandTypes(), std::mem_fn(&Type::isIntOrIndex)))
    return getFullRange(value);
  return exg::inferRange(
      op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return findRangeWithin(operand, depth - 1);
      }));
}

/// Upstream's rule for an affine map would do so itself.
static bool mayDivideByZero(Operation *op) {
  auto apply = dyn_cast<affine::AffineApplyOp>(op);
  auto check = [](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary ||
        llvm::is_contained({AffineExprKind::Add, AffineExprKind::Mul},
                           expr.getKind()))
      return WalkResult::advance();
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return WalkResult(success(divisor && divisor.getValue() != 0));
  };
  return apply && apply.getMap().getResult(0).walk(check).wasInterrupted();
}

ConstantIntRanges exg::inferRange(Operation *op,
                                  ArrayRef<ConstantIntRanges> operands) {
  // These ops' own rules trust a promise not to wrap. A guard must hold even if
  // that is broken.
  if (isa<arith::AddIOp>(op))
    return intrange::inferAdd(operands);
  if (isa<arith::SubIOp>(op))
    return intrange::inferSub(operands);
  if (isa<arith::MulIOp>(op))
    return intrange::inferMul(operands);
  if (isa<arith::ShLIOp>(op))
    return intrange::inferShl(operands);
  ConstantIntRanges range = getFullRange(op->getResult(0));
  if (auto rule = dyn_cast<InferIntRangeInterface>(op);
      rule && !mayDivideByZero(op))
    rule.inferResultRanges(
        operands,
        [&](Value, const ConstantIntRanges &inferred) { range = inferred; });
  return range;
}

ConstantIntRanges exg::findRange(OpFoldResult number) {
  // Nothing is remembered, so the work may double at each step.
  constexpr unsigned kMaxDepth = 8;
  return findRangeWithin(number, kMaxDepth);
}

uint64_t exg::findMostMagnitude(Value number) {
  ConstantIntRanges range = findRange(number);
  return std::max(range.smin().abs().getLimitedValue(),
                  range.smax().abs().getLimitedValue());
}

std::optional<int64_t> exg::findUpperBound(OpFoldResult size) {
  FailureOr<int64_t> related = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::UB, size, /*stopCondition=*/nullptr,
      /*closedUB=*/true);
  // Beyond this, a range only reflects the width of a type.
  constexpr int64_t kMaxMeantBound = INT32_MAX - 1;
  int64_t greatest = findRange(size).smax().getSExtValue();
  if (greatest > kMaxMeantBound)
    return related;
  return std::min(succeeded(related) ? *related : greatest, greatest);
}

std::optional<int64_t> exg::findMostBytes(Value value) {
  auto type = cast<ShapedType>(value.getType());
  if (!type.hasRank())
    return std::nullopt;
  auto alloc = value.getDefiningOp<memref::AllocOp>();
  SmallVector<int64_t> shape(type.getShape());
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (ShapedType::isStatic(size))
      continue;
    std::optional<int64_t> bound = findGreatest(findExtent(value, dim));
    // Upstream's bounds follow more relations, but take long on long graphs.
    if (alloc && !alloc->getParentOfType<GraphOp>())
      if (std::optional<int64_t> related =
              findUpperBound(alloc.getMixedSizes()[dim]))
        bound = std::min(*related, bound.value_or(*related));
    if (!bound)
      return std::nullopt;
    size = std::max<int64_t>(*bound, 0);
  }
  type = RankedTensorType::get(shape, type.getElementType());
  return hasByteSize(type) ? std::optional(getByteSize(type)) : std::nullopt;
}
