//===- TosaOperators.cpp - Importing TOSA's arithmetic --------------------===//

#include "Conversion/Import/Steps.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult importGather(tosa::GatherOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<GatherOp>(op, op.getValues(), op.getIndices(),
                                        /*axis=*/1, /*batch_dims=*/1);
  return success();
}

static LogicalResult importScatter(tosa::ScatterOp op,
                                   PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ScatterOp>(op, op.getInput(), op.getValuesIn(),
                                         op.getIndices(), /*axis=*/1,
                                         /*batch_dims=*/1);
  return success();
}

/// Upstream divides a sum that it has already rounded, and that may overflow.
static void widenAccumulator(tosa::AvgPool2dOp op) {
  if (op.getAccType().isF16())
    op.setAccType(Float32Type::get(op.getContext()));
}

//===----------------------------------------------------------------------===//
// Upstream's lowerings
//===----------------------------------------------------------------------===//

/// TOSA computes on signed integers only. Upstream would take an unsigned one
/// for signed, so only the ops that convert or merely move them may have one.
static LogicalResult checkSigned(Operation *op) {
  auto isUnsigned = [](Type type) {
    return getElementTypeOrSelf(type).isUnsignedInteger();
  };
  if (!isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
      (llvm::none_of(op->getOperandTypes(), isUnsigned) &&
       llvm::none_of(op->getResultTypes(), isUnsigned)) ||
      isa<tosa::ConcatOp, tosa::ConstOp, tosa::GatherOp, tosa::IdentityOp,
          tosa::PadOp, tosa::RescaleOp, tosa::ReshapeOp, tosa::ReverseOp,
          tosa::ScatterOp, tosa::SelectOp, tosa::SliceOp, tosa::TileOp,
          tosa::TransposeOp>(op) ||
      (isa<tosa::CastOp>(op) &&
       isa<FloatType>(getElementTypeOrSelf(op->getResult(0)))))
    return success();
  return op->emitOpError(
      "is not defined on unsigned integers; convert them with 'tosa.rescale'");
}

namespace {

/// What upstream refuses stays, to be reported later.
class UpstreamLowering {
public:
  explicit UpstreamLowering(MLIRContext *context);

  LogicalResult lower(Operation *root) const;
  LogicalResult lowerAndCorrect(Operation *op) const;

private:
  TypeConverter converter;
  ConversionTarget target;
  FrozenRewritePatternSet patterns;
};
} // namespace

UpstreamLowering::UpstreamLowering(MLIRContext *context) : target(*context) {
  tosa::populateTosaTypeConversion(converter);
  RewritePatternSet set(context);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &set, {});
  tosa::populateTosaToLinalgConversionPatterns(converter, &set);
  tosa::populateTosaToTensorConversionPatterns(converter, &set);
  tosa::populateTosaToArithConversionPatterns(&set);
  tosa::populateTosaRescaleToArithConversionPatterns(&set);
  patterns = std::move(set);
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) -> std::optional<bool> {
        if (isa_and_present<tosa::TosaDialect>(op->getDialect()) &&
            !isa<tosa::ConstShapeOp>(op))
          return std::nullopt;
        return true;
      });
}

LogicalResult UpstreamLowering::lower(Operation *root) const {
  // TOSA's folders do not all keep NaN and infinities, as in x * 0.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, patterns, config);
}

LogicalResult UpstreamLowering::lowerAndCorrect(Operation *op) const {
  TosaCorrection correct = findTosaCorrection(op);
  Operation *before = op->getPrevNode(), *after = op->getNextNode();
  if (failed(lower(op)))
    return failure();
  Operation *emitted =
      before ? before->getNextNode() : &after->getBlock()->front();
  while (emitted != after)
    std::exchange(emitted, emitted->getNextNode())->walk(correct);
  return success();
}

LogicalResult exg::importTosaOperators(ModuleOp module) {
  MLIRContext *context = module.getContext();
  if (!context->getLoadedDialect<tosa::TosaDialect>())
    return success();
  if (module
          .walk([](Operation *op) {
            return WalkResult(success(succeeded(checkSigned(op)) &&
                                      succeeded(checkStaticEnough(op))));
          })
          .wasInterrupted())
    return failure();
  module.walk(widenAccumulator);
  module.walk(splitIntoPhases);
  // These get their own walk, as one walk applies only one pattern to an op.
  RewritePatternSet zeroPoints(context);
  populateTosaZeroPointImport(zeroPoints);
  walkAndApplyPatterns(module, std::move(zeroPoints));
  RewritePatternSet patterns(context);
  patterns.add(importGather).add(importScatter).add(resolveSliceToEnd);
  populateTosaFftImport(patterns);
  populateTosaOpenSizeImport(patterns);
  populateTosaRescaleImport(patterns);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  walkAndApplyPatterns(module, std::move(patterns));

  UpstreamLowering upstream(context);
  SmallVector<Operation *> faulty;
  module.walk([&](Operation *op) {
    if (findTosaCorrection(op) && op->getNextNode())
      faulty.push_back(op);
  });
  for (Operation *op : faulty)
    if (failed(upstream.lowerAndCorrect(op)))
      return failure();
  if (failed(upstream.lower(module)))
    return failure();
  // All branches of the program itself are those of exg by now.
  importTosaBroadcasts(module);
  RewritePatternSet pads(context);
  populateNegativePadImport(pads);
  walkAndApplyPatterns(module, std::move(pads));
  module.walk([](Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>() && op->use_empty())
      op->erase();
  });
  return success();
}
