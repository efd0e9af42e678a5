//===- LowerMath.cpp - The arithmetic that LLVM lacks ---------------------===//

#include "exg/Conversion/Passes.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;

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
  Type flag = builder.getI1Type();
  if (auto vector = dyn_cast<VectorType>(op.getType()))
    flag = vector.clone(flag);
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

/// LLVM calls these to round to bf16, and C runtimes before GCC 13 lack them.
/// An f64 first goes to the nearest odd f32, so that it is rounded only once.
static constexpr StringLiteral kBFloat16Helpers = R"mlir(
llvm.func weak hidden @__truncsfbf2(%x: f32) -> bf16 {
  %one = arith.constant 1 : i32
  %shift = arith.constant 16 : i32
  %half = arith.constant 0x7fff : i32
  %quiet = arith.constant 0x7fc00000 : i32
  %bits = arith.bitcast %x : f32 to i32
  %high = arith.shrui %bits, %shift : i32
  %odd = arith.andi %high, %one : i32
  %bias = arith.addi %half, %odd : i32
  %rounded = arith.addi %bits, %bias : i32
  %nan = arith.cmpf uno, %x, %x : f32
  %chosen = arith.select %nan, %quiet, %rounded : i32
  %top = arith.shrui %chosen, %shift : i32
  %short = arith.trunci %top : i32 to i16
  %result = arith.bitcast %short : i16 to bf16
  llvm.return %result : bf16
}
llvm.func weak hidden @__truncdfbf2(%x: f64) -> bf16 {
  %near = arith.truncf %x : f64 to f32
  %back = arith.extf %near : f32 to f64
  %size = math.absf %x : f64
  %backSize = math.absf %back : f64
  %grew = arith.cmpf ogt, %backSize, %size : f64
  %inexact = arith.cmpf one, %back, %x : f64
  %step = arith.extui %grew : i1 to i32
  %sticky = arith.extui %inexact : i1 to i32
  %bits = arith.bitcast %near : f32 to i32
  %cut = arith.subi %bits, %step : i32
  %odd = arith.ori %cut, %sticky : i32
  %single = arith.bitcast %odd : i32 to f32
  %result = llvm.call @__truncsfbf2(%single) : (f32) -> bf16
  llvm.return %result : bf16
})mlir";

static LogicalResult defineBFloat16Helpers(ModuleOp module) {
  WalkResult search = module.walk([](Operation *op) {
    return WalkResult(
        success(llvm::none_of(op->getResultTypes(), [](Type type) {
          return getElementTypeOrSelf(type).isBF16();
        })));
  });
  if (!search.wasInterrupted() || module.lookupSymbol("__truncsfbf2"))
    return success();
  return parseSourceString(kBFloat16Helpers, module.getBody(),
                           ParserConfig(module.getContext()));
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
    math::populateExpansionPatterns(patterns, {"clampf"});
    patterns.add(expandIntegerPower)
        .add(lowerClassTest<math::IsInfOp, llvm::fcInf>)
        .add(lowerClassTest<math::IsNormalOp, llvm::fcNormal>);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    if (failed(callLibm(getOperation())) ||
        failed(defineBFloat16Helpers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
