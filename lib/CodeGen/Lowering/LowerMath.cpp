//===- LowerMath.cpp - The arithmetic that LLVM lacks ---------------------===//
//
// First the ops that upstream lowers wrongly or not at all are expanded, and on
// the host the functions of Approximations.h. Then what is
// left on `bf16` is widened to `f32` and rounded back. The ops must be on
// scalars or vectors, and the pass takes any op but a `builtin.module` for
// device code.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Elements/Index.h"
#include "CodeGen/Lowering/Approximations.h"
#include "CodeGen/Lowering/HalfFloats.h"
#include "IR/Sizes.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// LLVM's `powi` takes one exponent for all lanes. The sign is set apart, since
/// a large exponent loses its parity as a float.
static LogicalResult expandIntegerPower(math::FPowIOp op,
                                        PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value base = math::AbsFOp::create(builder, op.getLhs());
  Value exponent = op.getRhs();
  if (getElementTypeOrSelf(exponent).isIndex())
    exponent = arith::IndexCastOp::create(
        builder, withElement(op, builder.getI64Type()), exponent);
  Value power = math::PowFOp::create(
      builder, base, arith::SIToFPOp::create(builder, op.getType(), exponent));
  Type flag = withElement(op, builder.getI1Type());
  Value isOdd = exponent;
  if (isOdd.getType() != flag)
    isOdd = arith::TruncIOp::create(builder, flag, isOdd);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(
      op, isOdd, math::CopySignOp::create(builder, power, op.getLhs()), power);
  return success();
}

/// Squares and multiplies, in all lanes at once. Upstream's expansion is a
/// function, which it cannot put in a `gpu.module`.
static LogicalResult expandPowerOfInteger(math::IPowIOp op,
                                          PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  unsigned width = getBitWidth(getElementTypeOrSelf(op));
  auto constant = [&](const APInt &value) -> Value {
    if (auto vector = dyn_cast<ShapedType>(op.getType()))
      return arith::ConstantOp::create(builder,
                                       DenseElementsAttr::get(vector, value));
    return arith::ConstantOp::create(
        builder, builder.getIntegerAttr(op.getType(), value));
  };
  auto test = [&](arith::CmpIPredicate predicate, Value a, Value b) -> Value {
    return arith::CmpIOp::create(builder, predicate, a, b);
  };
  Value zero = constant(APInt(width, 0)), one = constant(APInt(width, 1));
  Value power = one, square = op.getLhs(), exponent = op.getRhs();
  for (unsigned bit : llvm::seq(width)) {
    Value mask = constant(APInt::getOneBitSet(width, bit));
    Value isSet = test(arith::CmpIPredicate::ne,
                       arith::AndIOp::create(builder, exponent, mask), zero);
    power = arith::SelectOp::create(
        builder, isSet, arith::MulIOp::create(builder, power, square), power);
    square = arith::MulIOp::create(builder, square, square);
  }
  // A negative exponent leaves a fraction, unless the base is 1 or -1.
  Value isUnit = test(arith::CmpIPredicate::eq,
                      math::AbsIOp::create(builder, op.getLhs()), one);
  Value isWhole = arith::OrIOp::create(
      builder, isUnit, test(arith::CmpIPredicate::sge, exponent, zero));
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, isWhole, power, zero);
  return success();
}

/// Upstream lowers only the other classifications.
template <typename Op, llvm::FPClassTest Class>
static LogicalResult lowerClassTest(Op op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(),
                                               op.getOperand(), Class);
  return success();
}

/// If LLVM were left to find these, whether it fuses one would depend on the
/// code around, and so would the last bit of a sum.
static LogicalResult fuseProduct(arith::AddFOp sum, PatternRewriter &rewriter) {
  auto mayFuse = [](auto op) {
    return op &&
           bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::contract);
  };
  if (!mayFuse(sum) ||
      !isa<Float32Type, Float64Type>(getElementTypeOrSelf(sum)) ||
      !LLVM::isCompatibleType(sum.getType()))
    return failure();
  for (unsigned side : {1, 0}) {
    if (auto product = sum.getOperand(side).getDefiningOp<arith::MulFOp>();
        mayFuse(product)) {
      rewriter.replaceOpWithNewOp<LLVM::FMulAddOp>(
          sum, product.getLhs(), product.getRhs(), sum.getOperand(1 - side));
      return success();
    }
  }
  return failure();
}

/// Only recent C libraries have `roundeven`, and code never changes the mode of
/// rounding.
static LogicalResult lowerRoundEven(math::RoundEvenOp op,
                                    PatternRewriter &rewriter) {
  if (!isa<Float32Type, Float64Type>(getElementTypeOrSelf(op)) ||
      !LLVM::isCompatibleType(op.getType()))
    return failure();
  rewriter.replaceOpWithNewOp<LLVM::RintOp>(op, op.getOperand());
  return success();
}

/// Upstream's expansion gives the upper bound whatever the value.
static LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value below = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                          op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, below, op.getMin());
  return success();
}

/// Upstream would call libdevice, whose square root is approximate. It refuses
/// `llvm.intr.sqrt`, but lets a plain call of the intrinsic pass.
static void lowerExactRoot(math::SqrtOp op) {
  IRRewriter rewriter(op);
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op.getType(), rewriter.getStringAttr("llvm.sqrt"), op.getOperand());
}

/// Where the sign of a zero is free, LLVM needs half the instructions of
/// upstream's expansion. For a scalar it might call a function that few C
/// libraries have.
template <typename Op, typename Intrinsic>
static LogicalResult lowerExtreme(Op op, PatternRewriter &rewriter) {
  if (!bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::nsz) ||
      !isa<VectorType>(op.getType()) ||
      !isa<Float32Type, Float64Type>(getElementTypeOrSelf(op)) ||
      !LLVM::isCompatibleType(op.getType()))
    return failure();
  // x86 tests the first operand for NaN, which should not be the accumulator.
  rewriter.replaceOpWithNewOp<Intrinsic>(op, op.getRhs(), op.getLhs(),
                                         LLVM::FastmathFlags::nsz);
  return success();
}

static WalkResult checkOp(Operation *op) {
  // Upstream's passes would dereference its dialect.
  if (!op->getDialect())
    return op->emitOpError("cannot be lowered, since its dialect is unknown");
  if (!op->hasTrait<OpTrait::Elementwise>() ||
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return WalkResult::advance();
  return op->emitOpError("cannot be lowered on tensors; run "
                         "exg-expand-sequences first");
}

namespace {
struct LowerMath : exg::impl::LowerMathPassBase<LowerMath> {
  void runOnOperation() override {
    if (getOperation()->walk(checkOp).wasInterrupted())
      return signalPassFailure();
    // Anywhere else, such as in a `gpu.module`, there is no C library.
    auto host = dyn_cast<ModuleOp>(getOperation());
    RewritePatternSet patterns(&getContext());
    if (host) {
      populateApproximations(patterns);
      patterns.add(lowerExtreme<arith::MaximumFOp, LLVM::MaximumOp>)
          .add(lowerExtreme<arith::MinimumFOp, LLVM::MinimumOp>)
          .add(lowerRoundEven)
          .add(fuseProduct);
    }
    populateHalfFloatConversions(patterns);
    patterns.add(expandClamp)
        .add(expandIntegerPower)
        .add(expandPowerOfInteger)
        .add(lowerClassTest<math::IsInfOp, llvm::fcInf>)
        .add(lowerClassTest<math::IsNormalOp, llvm::fcNormal>);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    if (host && failed(defineBFloat16Helpers(host)))
      return signalPassFailure();
    if (failed(computeBFloat16AsSingle()))
      return signalPassFailure();
    if (!host)
      getOperation()->walk(lowerExactRoot);
  }

  LogicalResult computeBFloat16AsSingle() {
    OpPassManager pipeline(getOperation()->getName());
    pipeline.addPass(math::createMathExtendToSupportedTypes({{"f16"}, "f32"}));
    pipeline.addPass(
        arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
    if (failed(runPipeline(pipeline, getOperation())))
      return failure();
    // Upstream marks its conversions so that the rounding between two ops folds
    // away.
    getOperation()->walk([](arith::TruncFOp op) { op.removeFastmathAttr(); });
    return success();
  }
};
} // namespace
