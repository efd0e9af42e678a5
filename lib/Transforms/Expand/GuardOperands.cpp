//===- GuardOperands.cpp - Clamping and checking indices and divisors -----===//

#include "IR/Sizes.h"
#include "Transforms/Expand/LiftRequirements.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GUARDOPERANDSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Reports a violation of `condition` if that is possible where `builder` is.
/// Elsewhere the clamp alone defines the result.
static void require(OpBuilder &builder, Location loc, Value condition,
                    const Twine &message) {
  auto op = RequireOp::create(builder, loc, condition, message.str());
  if (!canLift(op))
    op.erase();
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// Returns a constant that `index`, taken as unsigned, cannot exceed.
static std::optional<uint64_t> findUnsignedBound(Value index) {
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
  if (findUnsignedBound(operand.get()).value_or(UINT64_MAX) <=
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

/// Guards the read or write of one element. In a tensor without any, the op
/// fails if it runs, and is replaced by what `fallback` builds.
static LogicalResult guardElement(Operation *op, MutableOperandRange indices,
                                  ShapedType type,
                                  function_ref<Value(OpBuilder &)> fallback) {
  if (!type.hasStaticShape())
    return success();
  if (type.getNumElements() == 0) {
    IRRewriter rewriter(op);
    require(rewriter, op->getLoc(),
            arith::ConstantIntOp::create(rewriter, op->getLoc(), 0, 1),
            "an empty tensor is indexed");
    rewriter.replaceOp(op, fallback(rewriter));
    return success();
  }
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
    int64_t span = size == 0 ? 0
                             : llvm::checkedMulAdd<int64_t>(size - 1, stride, 1)
                                   .value_or(INT64_MAX);
    if (ShapedType::isDynamic(offset) &&
        failed(guardIndex(*next++, extent - span)))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Divisors and steps
//===----------------------------------------------------------------------===//

static LogicalResult guardDivision(Operation *op, bool isSigned) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = divisor.getType();
  if (!type.isIntOrIndex() || getConstantIntValue(divisor).value_or(0) > 0)
    return success();

  OpBuilder builder(op);
  Location loc = op->getLoc();
  unsigned width = getBitWidth(type);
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
    if (!isa<arith::RemSIOp, index::RemSOp>(op))
      isDefined = isSafe;
  }
  require(builder, loc, isDefined,
          "an integer division is by zero or overflows");
  Value one = constant(APInt(width, 1));
  op->setOperand(1,
                 arith::SelectOp::create(builder, loc, isSafe, divisor, one));
  return success();
}

static LogicalResult guardStep(ForOp op) {
  if (getConstantIntValue(op.getStep()).value_or(0) > 0)
    return success();
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  require(builder, op.getLoc(),
          arith::CmpIOp::create(builder, arith::CmpIPredicate::sgt,
                                op.getStep(), zero),
          "the step of a loop must be positive");
  op.getStepMutable().assign(arith::MaxSIOp::create(
      builder, op.getStep(), arith::ConstantIndexOp::create(builder, 1)));
  return success();
}

static LogicalResult guard(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([](tensor::ExtractOp op) {
        return guardElement(
            op, op.getIndicesMutable(), op.getTensor().getType(),
            [&](OpBuilder &builder) -> Value {
              return arith::ConstantOp::create(
                  builder, op.getLoc(), builder.getZeroAttr(op.getType()));
            });
      })
      .Case([](tensor::InsertOp op) {
        return guardElement(op, op.getIndicesMutable(), op.getType(),
                            [&](OpBuilder &) { return op.getDest(); });
      })
      .Case([](tensor::ExtractSliceOp op) {
        return guardSlice(op, op.getSourceType());
      })
      .Case(
          [](tensor::InsertSliceOp op) { return guardSlice(op, op.getType()); })
      .Case<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
            arith::FloorDivSIOp, index::DivSOp, index::RemSOp,
            index::CeilDivSOp, index::FloorDivSOp>(
          [](Operation *op) { return guardDivision(op, /*isSigned=*/true); })
      .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp, index::DivUOp,
            index::RemUOp, index::CeilDivUOp>(
          [](Operation *op) { return guardDivision(op, /*isSigned=*/false); })
      .Case(guardStep)
      .Default(success());
}

namespace {
struct GuardOperands : exg::impl::GuardOperandsPassBase<GuardOperands> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (module.walk([](Operation *op) { return WalkResult(guard(op)); })
            .wasInterrupted() ||
        failed(liftRequirements(module)))
      signalPassFailure();
  }
};
} // namespace
