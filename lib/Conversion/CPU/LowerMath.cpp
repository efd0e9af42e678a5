//===- LowerMath.cpp - The arithmetic that LLVM lacks ---------------------===//

#include "Conversion/CPU/BFloat16.h"
#include "Conversion/CPU/Index.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static bool isApproximated(StringRef name) {
  return llvm::is_contained({math::ErfOp::getOperationName(),
                             math::ExpOp::getOperationName(),
                             math::TanhOp::getOperationName()},
                            name);
}

/// LLVM's `powi` takes one exponent for all lanes. The sign is set apart, since
/// a large exponent loses its parity as a float.
static LogicalResult expandIntegerPower(math::FPowIOp op,
                                        PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value base = math::AbsFOp::create(builder, op.getLhs());
  Value power = math::PowFOp::create(
      builder, base,
      arith::SIToFPOp::create(builder, op.getType(), op.getRhs()));
  Type flag = withElement(op, builder.getI1Type());
  Value isOdd = op.getRhs();
  if (isOdd.getType() != flag)
    isOdd = arith::TruncIOp::create(builder, flag, isOdd);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(
      op, isOdd, math::CopySignOp::create(builder, power, op.getLhs()), power);
  return success();
}

/// Upstream lowers only the other classifications.
template <typename Op, llvm::FPClassTest Class>
static LogicalResult lowerClassTest(Op op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(),
                                               op.getOperand(), Class);
  return success();
}

/// Upstream's expansion gives the upper bound whatever the value.
static LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value below = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                          op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, below, op.getMin());
  return success();
}

static LogicalResult callLibm(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target
      .addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                    math::ErfOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>();
  return applyPartialConversion(module, target, std::move(patterns));
}

namespace {
struct LowerMath : exg::impl::LowerMathPassBase<LowerMath> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateMathF32ExpansionPatterns(patterns, isApproximated);
    populateMathPolynomialApproximationPatterns(patterns, isApproximated);
    populateBFloat16Conversions(patterns);
    patterns.add(expandClamp)
        .add(expandIntegerPower)
        .add(lowerClassTest<math::IsInfOp, llvm::fcInf>)
        .add(lowerClassTest<math::IsNormalOp, llvm::fcNormal>);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    if (failed(callLibm(getOperation())) ||
        failed(defineBFloat16Helpers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
