//===- GuardOperands.cpp - Clamping and checking indices and divisors -----===//

#include "IR/Carries.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GUARDOPERANDSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Requirements inside a generic
//===----------------------------------------------------------------------===//

static bool isAmongStructure(Operation *op) {
  for (op = op->getParentOp(); op && !isa<GraphOp>(op); op = op->getParentOp())
    if (!isLoop(op) && !isa<IfOp>(op))
      return false;
  return true;
}

/// Whether `op` can be checked ahead of its parent: a generic in which the
/// condition does not depend on an accumulator.
static bool canLift(RequireOp op) {
  auto generic = dyn_cast<linalg::GenericOp>(op->getParentOp());
  if (!generic || !isAmongStructure(generic))
    return false;
  if (generic.getNumReductionLoops() == 0)
    return true;
  llvm::SmallDenseSet<Value> accumulated(llvm::from_range,
                                         generic.getRegionOutputArgs());
  for (Operation &step : *generic.getBody())
    if (step.getNumRegions() != 0 ||
        llvm::any_of(step.getOperands(),
                     [&](Value value) { return accumulated.contains(value); }))
      accumulated.insert_range(step.getResults());
  return !accumulated.contains(op.getCondition());
}

static void lift(RequireOp op) {
  auto generic = cast<linalg::GenericOp>(op->getParentOp());
  auto recompute = [&](OpBuilder &body, ValueRange elements) {
    IRMapping mapping;
    mapping.map(generic.getBody()->getArguments(), elements);
    for (Operation &step :
         llvm::make_range(generic.getBody()->begin(), op->getIterator()))
      if (!isa<RequireOp>(step))
        body.clone(step, mapping);
    return mapping.lookupOrDefault(op.getCondition());
  };
  OpBuilder builder(generic);
  op.getConditionMutable().set(
      buildAllOf(builder, op.getLoc(), generic->getOperands(),
                 generic.getIndexingMapsArray(), recompute));
  op->moveBefore(generic);
}

/// Reports a violation of `condition` if that is possible where `builder` is.
/// Elsewhere the clamp alone defines the result.
static void require(OpBuilder &builder, Location loc, Value condition,
                    const Twine &message) {
  auto op = RequireOp::create(builder, loc, condition, message.str());
  if (!isAmongStructure(op) && !canLift(op))
    op.erase();
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// Returns a constant that `index`, taken as unsigned, cannot exceed.
static std::optional<uint64_t> findUpperBound(Value index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return *constant;
  if (auto clamp = index.getDefiningOp<arith::MinUIOp>())
    return getConstantIntValue(clamp.getRhs());
  if (auto loopIndex = index.getDefiningOp<linalg::IndexOp>())
    return cast<linalg::LinalgOp>(loopIndex->getParentOp())
               .getStaticLoopRanges()[loopIndex.getDim()] -
           uint64_t{1};
  auto loop = dyn_cast<ForOp>(index.getParentBlock()->getParentOp());
  if (loop && index == loop.getCounter() &&
      getConstantIntValue(loop.getLowerBound()).value_or(-1) >= 0)
    if (std::optional<int64_t> end = getConstantIntValue(loop.getUpperBound()))
      return std::max<int64_t>(*end, 1) - 1;
  return std::nullopt;
}

/// Keeps `operand` within [0, last].
static LogicalResult guardIndex(OpOperand &operand, int64_t last) {
  Operation *op = operand.getOwner();
  if (last < 0)
    return op->emitOpError("is out of bounds whatever its indices are");
  if (findUpperBound(operand.get()).value_or(UINT64_MAX) <=
      static_cast<uint64_t>(last))
    return success();
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value limit = arith::ConstantIndexOp::create(builder, loc, last);
  require(builder, loc,
          arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ule,
                                operand.get(), limit),
          "an index is outside [0, " + Twine(last) + "]");
  operand.set(arith::MinUIOp::create(builder, loc, operand.get(), limit));
  return success();
}

static LogicalResult guardElement(MutableOperandRange indices,
                                  ShapedType type) {
  if (!type.hasStaticShape())
    return success();
  for (auto [index, extent] : llvm::zip_equal(indices, type.getShape()))
    if (failed(guardIndex(index, extent - 1)))
      return failure();
  return success();
}

template <typename SliceOp>
static LogicalResult guardSlice(SliceOp op, ShapedType whole) {
  if (!whole.hasStaticShape() || !op.getSizes().empty())
    return success();
  if (llvm::any_of(op.getStaticStrides(), [](int64_t s) { return s <= 0; }))
    return op.emitOpError(
        "has irregular strides; run exg-expand-sequences first");
  OpOperand *next = op.getOffsetsMutable().begin();
  for (auto [offset, size, stride, extent] :
       llvm::zip_equal(op.getStaticOffsets(), op.getStaticSizes(),
                       op.getStaticStrides(), whole.getShape())) {
    int64_t span = size == 0 ? 0 : (size - 1) * stride + 1;
    if (ShapedType::isDynamic(offset) &&
        failed(guardIndex(*next++, extent - span)))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Divisors
//===----------------------------------------------------------------------===//

static LogicalResult guardDivision(Operation *op, bool isSigned) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = divisor.getType();
  if (!type.isIntOrIndex() || getConstantIntValue(divisor).value_or(0) > 0)
    return success();

  OpBuilder builder(op);
  Location loc = op->getLoc();
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  auto constant = [&](const APInt &value) -> Value {
    return arith::ConstantOp::create(builder, loc,
                                     builder.getIntegerAttr(type, value));
  };
  auto differs = [&](Value value, const APInt &from) -> Value {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne, value,
                                 constant(from));
  };
  Value isSafe = differs(divisor, APInt::getZero(width));
  Value isDefined = isSafe;
  if (isSigned) {
    Value notLowest = differs(dividend, APInt::getSignedMinValue(width));
    Value notMinusOne = differs(divisor, APInt::getAllOnes(width));
    isSafe = arith::AndIOp::create(
        builder, loc, isSafe,
        arith::OrIOp::create(builder, loc, notLowest, notMinusOne));
    // The remainder of that overflow is zero, as it is for a divisor of one.
    if (!isa<arith::RemSIOp>(op))
      isDefined = isSafe;
  }
  require(builder, loc, isDefined,
          "an integer division is by zero or overflows");
  Value one = constant(APInt(width, 1));
  op->setOperand(1,
                 arith::SelectOp::create(builder, loc, isSafe, divisor, one));
  return success();
}

static LogicalResult guard(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([](tensor::ExtractOp op) {
        return guardElement(op.getIndicesMutable(), op.getTensor().getType());
      })
      .Case([](tensor::InsertOp op) {
        return guardElement(op.getIndicesMutable(), op.getType());
      })
      .Case([](tensor::ExtractSliceOp op) {
        return guardSlice(op, op.getSourceType());
      })
      .Case(
          [](tensor::InsertSliceOp op) { return guardSlice(op, op.getType()); })
      .Case<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
            arith::FloorDivSIOp>(
          [](Operation *op) { return guardDivision(op, /*isSigned=*/true); })
      .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(
          [](Operation *op) { return guardDivision(op, /*isSigned=*/false); })
      .Default(success());
}

static LogicalResult liftIfNested(RequireOp op) {
  if (isAmongStructure(op))
    return success();
  if (!canLift(op))
    return emitError(
        op.getLoc(),
        "this assertion is not supported: inside a linalg op it "
        "must be unconditional and independent of the accumulator");
  lift(op);
  return success();
}

namespace {
struct GuardOperands : exg::impl::GuardOperandsPassBase<GuardOperands> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module.walk([](Operation *op) { return WalkResult(guard(op)); })
            .wasInterrupted() ||
        module.walk([](RequireOp op) { return WalkResult(liftIfNested(op)); })
            .wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
