//===- TosaOperators.cpp - Importing TOSA's arithmetic --------------------===//

#include "Conversion/Import/Steps.h"
#include "Transforms/DeadOps.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::exg;

/// Requires that `indices` select from the middle dimension of `table`.
static void requireInRange(OpBuilder &builder, Location loc, Value indices,
                           Value table) {
  int64_t extent = cast<ShapedType>(table.getType()).getDimSize(1);
  auto isInRange = [&](OpBuilder &body, ValueRange elements) -> Value {
    Value index = arith::IndexCastOp::create(body, loc, body.getIndexType(),
                                             elements.front());
    return arith::CmpIOp::create(
        body, loc, arith::CmpIPredicate::ult, index,
        arith::ConstantIndexOp::create(body, loc, extent));
  };
  Value valid = buildAllOf(builder, loc, indices,
                           builder.getMultiDimIdentityMap(2), isInRange);
  RequireOp::create(builder, loc, valid,
                    "an index is outside [0, " + std::to_string(extent - 1) +
                        "]");
}

static LogicalResult importGather(tosa::GatherOp op,
                                  PatternRewriter &rewriter) {
  requireInRange(rewriter, op.getLoc(), op.getIndices(), op.getValues());
  rewriter.replaceOpWithNewOp<GatherOp>(op, op.getValues(), op.getIndices(),
                                        /*axis=*/1, /*batch_dims=*/1);
  return success();
}

static LogicalResult importScatter(tosa::ScatterOp op,
                                   PatternRewriter &rewriter) {
  requireInRange(rewriter, op.getLoc(), op.getIndices(), op.getValuesIn());
  rewriter.replaceOpWithNewOp<ScatterOp>(op, op.getInput(), op.getValuesIn(),
                                         op.getIndices(), /*axis=*/1,
                                         /*batch_dims=*/1);
  return success();
}

/// Applies upstream's lowerings. What they refuse stays, to be reported later.
static LogicalResult lowerWithUpstream(ModuleOp module) {
  MLIRContext *context = module.getContext();
  TypeConverter converter;
  tosa::populateTosaTypeConversion(converter);
  RewritePatternSet patterns(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  tosa::populateTosaToTensorConversionPatterns(converter, &patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns);

  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) -> std::optional<bool> {
        if (isa_and_present<tosa::TosaDialect>(op->getDialect()) &&
            !isa<tosa::ConstShapeOp>(op))
          return std::nullopt;
        return true;
      });
  // TOSA's folders do not all keep NaN and infinities, as in x * 0.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(module, target, std::move(patterns), config);
}

LogicalResult exg::importTosaOperators(ModuleOp module) {
  MLIRContext *context = module.getContext();
  if (!context->getLoadedDialect<tosa::TosaDialect>())
    return success();
  RewritePatternSet patterns(context);
  patterns.add(importGather).add(importScatter);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  walkAndApplyPatterns(module, std::move(patterns));
  if (failed(lowerWithUpstream(module)))
    return failure();
  eraseDeadOps(module);
  return success();
}
