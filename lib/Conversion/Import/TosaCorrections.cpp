//===- TosaCorrections.cpp - Mending what upstream emits for TOSA ---------===//
//
// Where upstream's lowering of a TOSA op is nearly right, it is used, and the
// few scalar ops that are wrong are replaced afterwards. So each correction
// relies on the form of what upstream emits.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

/// Upstream starts a maximum from the lowest finite number, which is wrong
/// where all elements are -inf; and likewise a minimum.
static void startFromInfinity(Operation *op) {
  auto constant = dyn_cast<arith::ConstantFloatOp>(op);
  if (constant && constant.value().isLargest())
    constant.setValueAttr(FloatAttr::get(
        constant.getType(), APFloat::getInf(constant.value().getSemantics(),
                                            constant.value().isNegative())));
}

/// A pooling that ignores NaN gives NaN for a window with nothing else, so NaN
/// must be both its start and its padding.
static void startFromNaN(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantFloatOp>(op)) {
    constant.setValueAttr(FloatAttr::get(
        constant.getType(), APFloat::getQNaN(constant.value().getSemantics())));
  } else if (isa<arith::MaximumFOp>(op)) {
    IRRewriter rewriter(op);
    rewriter.replaceOpWithNewOp<arith::MaxNumFOp>(op, op->getOperands());
  }
}

/// Upstream's integer resize rounds a negative coordinate toward zero.
static void divideDownward(arith::DivSIOp op) {
  IRRewriter rewriter(op);
  rewriter.replaceOpWithNewOp<arith::FloorDivSIOp>(op, op->getOperands());
}

/// Its float resize rounds down but keeps a negative remainder. One weight is
/// then above 1, and a large pixel overflows.
static void makeRemainderPositive(arith::RemSIOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  Value whole =
      arith::FloorDivSIOp::create(rewriter, loc, op.getLhs(), op.getRhs());
  rewriter.replaceOpWithNewOp<arith::SubIOp>(
      op, op.getLhs(),
      arith::MulIOp::create(rewriter, loc, whole, op.getRhs()));
}

/// Upstream scales an image of one pixel by an `i32`, whatever the result's
/// type.
static void widenScale(arith::MulIOp op) {
  if (op.getRhs().getType() == op.getType())
    return;
  OpBuilder builder(op);
  op.getRhsMutable().set(convertScalarToDtype(builder, op.getLoc(), op.getRhs(),
                                              op.getType(),
                                              /*isUnsignedCast=*/false));
}

static void correctResize(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::DivSIOp>(divideDownward)
      .Case<arith::RemSIOp>(makeRemainderPositive)
      .Case<arith::MulIOp>(widenScale);
}

TosaCorrection exg::findTosaCorrection(Operation *op) {
  auto pool = dyn_cast<tosa::MaxPool2dOp>(op);
  if (pool && pool.getNanMode() == tosa::NanPropagationMode::IGNORE)
    return startFromNaN;
  if (isa<tosa::ArgMaxOp, tosa::MaxPool2dOp, tosa::ReduceMaxOp,
          tosa::ReduceMinOp>(op))
    return startFromInfinity;
  return isa<tosa::ResizeOp>(op) ? correctResize : nullptr;
}
