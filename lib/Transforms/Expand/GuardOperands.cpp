//===- GuardOperands.cpp - Clamping and checking indices and divisors -----===//
//
// Later phases move, repeat and vectorize ops as if none could fail. So each
// operand that could make one fail is reported once, and then made harmless:
//
//   %x = tensor.extract %t[%i]   =>   exg.require %i <= last
//                                     %x = tensor.extract %t[min(%i, last)]
//
// An index whose range is known to fit needs neither.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Bounds.h"
#include "Analysis/Capacities.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/LiftRequirements.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/Ops.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GUARDOPERANDSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static void require(OpBuilder &builder, Location loc, Value condition,
                    const Twine &message) {
  RequireOp::create(builder, loc, condition, message.str());
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// Keeps `operand` within [0, last].
static LogicalResult guardIndex(OpOperand &operand, int64_t last) {
  Operation *op = operand.getOwner();
  if (last < 0)
    return op->emitOpError("is out of bounds whatever its indices are");
  if (findRange(operand.get()).umax().ule(last))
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

/// Whether `exg-check-extents` has seen to the sizes of `op`.
static bool hasCheckedSizes(Operation *op) {
  auto graph = op->getParentOfType<GraphOp>();
  return graph && (graph->hasAttr(ExgDialect::kSizesAttrName) ||
                   (graph.isPublic() &&
                    llvm::none_of(graph.getArgumentTypes(), isOpen)));
}

/// Whether the index `value` is proved to lie in [0, last].
static bool isWithin(Value value, const Extent &last) {
  if (auto clamp = value.getDefiningOp<arith::MinUIOp>();
      clamp && findExtent(clamp.getRhs()) == last)
    return true;
  Extent index = findExtent(value);
  return staysNatural(index) && staysNatural(last - index);
}

/// Keeps `operand` within [0, last], along dimension `dim`. If `last` is
/// negative, the op fails, with an index of zero.
static void guardOpenIndex(OpOperand &operand, const Extent &last,
                           int64_t dim) {
  Operation *op = operand.getOwner();
  if (hasCheckedSizes(op) && isWithin(operand.get(), last))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value isInside = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::ult, operand.get(),
      buildExtent(builder, op->getLoc(), Extent::max(last + 1, 0)));
  require(builder, op->getLoc(), isInside,
          "an index is outside dimension " + Twine(dim));
  operand.set(
      arith::SelectOp::create(builder, isInside, operand.get(),
                              arith::ConstantIndexOp::create(builder, 0)));
}

/// Guards the read or write of one element. In a tensor without any, the op
/// fails if it runs, and is replaced by what `fallback` builds.
static LogicalResult guardElement(Operation *op, MutableOperandRange indices,
                                  TypedValue<RankedTensorType> tensor,
                                  function_ref<Value(OpBuilder &)> fallback) {
  ArrayRef<int64_t> shape = tensor.getType().getShape();
  if (llvm::is_contained(shape, 0)) {
    IRRewriter rewriter(op);
    require(rewriter, op->getLoc(),
            arith::ConstantIntOp::create(rewriter, op->getLoc(), 0, 1),
            "an empty tensor is indexed");
    rewriter.replaceOp(op, fallback(rewriter));
    return success();
  }
  for (auto [dim, index, extent] : llvm::enumerate(indices, shape)) {
    if (ShapedType::isDynamic(extent))
      guardOpenIndex(index, findExtent(tensor, dim) - 1, dim);
    else if (failed(guardIndex(index, extent - 1)))
      return failure();
  }
  return success();
}

/// Builds whether all of `range` lies within [0, extent), without overflow.
static Value buildIsWithin(ImplicitLocOpBuilder &builder, const Range &range,
                           OpFoldResult extent) {
  using Predicate = arith::CmpIPredicate;
  auto get = [&](OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), index);
  };
  auto test = [&](Predicate predicate, Value a, Value b) {
    return builder.createOrFold<arith::CmpIOp>(predicate, a, b);
  };
  Value zero = get(builder.getIndexAttr(0)), one = get(builder.getIndexAttr(1));
  Value first = get(range.offset), size = get(range.size), end = get(extent);
  Value stride = get(range.stride);
  Value steps = builder.createOrFold<arith::SubIOp>(size, one);
  Value last = builder.createOrFold<arith::AddIOp>(
      first, builder.createOrFold<arith::MulIOp>(steps, stride));
  Value length = builder.createOrFold<arith::MaxSIOp>(
      stride, builder.createOrFold<arith::SubIOp>(zero, stride));
  Value mostSteps = builder.createOrFold<arith::SelectOp>(
      test(Predicate::eq, stride, zero), get(builder.getIndexAttr(INT64_MAX)),
      builder.createOrFold<arith::DivUIOp>(
          end, builder.createOrFold<arith::MaxUIOp>(length, one)));
  Value isWithin = test(Predicate::ule, steps, mostSteps);
  for (Value index : {first, last})
    isWithin = builder.createOrFold<arith::AndIOp>(
        isWithin, test(Predicate::ult, index, end));
  return builder.createOrFold<arith::SelectOp>(test(Predicate::eq, size, zero),
                                               test(Predicate::ule, first, end),
                                               isWithin);
}

/// A size cannot be clamped, as it is also a shape. So this only checks.
static void guardDynamicSlice(OffsetSizeAndStrideOpInterface op, Value whole) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (auto [dim, offset, size, stride] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    Value isWithin =
        buildIsWithin(builder, {offset, size, stride},
                      tensor::getMixedSize(builder, op.getLoc(), whole, dim));
    if (!matchPattern(isWithin, m_One()))
      require(builder, op.getLoc(), isWithin,
              "a slice is outside dimension " + Twine(dim));
  }
}

/// In a graph, `exg-check-extents` has left only the offsets that do not
/// follow from sizes.
template <typename SliceOp>
static void guardOpenSlice(SliceOp op, Value whole) {
  OpOperand *next = op.getOffsetsMutable().begin();
  for (auto [dim, size, stride] :
       llvm::enumerate(op.getMixedSizes(), op.getMixedStrides())) {
    if (!op.isDynamicOffset(dim))
      continue;
    OpOperand &offset = *next++;
    Extent span =
        Extent::max((findExtent(size) - 1) * findExtent(stride) + 1, 0);
    if (!followsFromSizes(findExtent(offset.get())))
      guardOpenIndex(offset, findExtent(whole, dim) - span, dim);
  }
}

template <typename SliceOp>
static LogicalResult guardSlice(SliceOp op,
                                TypedValue<RankedTensorType> tensor) {
  RankedTensorType whole = tensor.getType();
  if (!whole.hasStaticShape() || !op.getSizes().empty()) {
    if (!hasCheckedSizes(op))
      guardDynamicSlice(op, tensor);
    if (op->template getParentOfType<GraphOp>())
      guardOpenSlice(op, tensor);
    return success();
  }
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
  if (!type.isIntOrIndex() || findRange(divisor).smin().isStrictlyPositive())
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
        return guardElement(op, op.getIndicesMutable(), op.getTensor(),
                            [&](OpBuilder &builder) -> Value {
                              return arith::ConstantOp::create(
                                  builder, op.getLoc(),
                                  builder.getZeroAttr(op.getType()));
                            });
      })
      .Case([](tensor::InsertOp op) {
        return guardElement(op, op.getIndicesMutable(), op.getDest(),
                            [&](OpBuilder &) { return op.getDest(); });
      })
      .Case([](tensor::ExtractSliceOp op) {
        return guardSlice(op, op.getSource());
      })
      .Case(
          [](tensor::InsertSliceOp op) { return guardSlice(op, op.getDest()); })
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
    if (failed(checkLiftable(module)) ||
        module.walk([](Operation *op) { return WalkResult(guard(op)); })
            .wasInterrupted() ||
        failed(liftRequirements(module)))
      signalPassFailure();
  }
};
} // namespace
