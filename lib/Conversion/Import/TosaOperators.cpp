//===- TosaOperators.cpp - Importing TOSA's arithmetic --------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Inference.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

/// Upstream pads the weights with zeros to a multiple of the stride, so an
/// infinite input spoils results beyond its window. Only `local_bound` forbids
/// that; it does allow zeros between the inputs, at the price of more products.
static void moveStrideIntoInput(tosa::TransposeConv2DOp op) {
  RankedTensorType type = tensorTypeOf(op.getInput());
  ArrayRef<int64_t> stride = op.getStride(),
                    kernel = shapeOf(op.getWeight()).drop_front();
  if (!op.getLocalBound() || !type.getElementType().isFloat() ||
      (kernel[0] % stride[0] == 0 && kernel[1] % stride[1] == 0))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<int64_t> steps{1, stride[0], stride[1], 1}, shape;
  for (auto [extent, step] : llvm::zip_equal(type.getShape(), steps))
    shape.push_back(((extent - 1) * step) + 1);
  Value zeros =
      buildFill(builder, op.getLoc(), type.clone(shape),
                arith::ConstantOp::create(
                    builder, builder.getZeroAttr(type.getElementType())));
  MLIRContext *context = op.getContext();
  op.getInputMutable().set(tensor::InsertSliceOp::create(
      builder, op.getInput(), zeros,
      getAsIndexOpFoldResult(context, {0, 0, 0, 0}),
      getAsIndexOpFoldResult(context, type.getShape()),
      getAsIndexOpFoldResult(context, steps)));
  op.setStride({1, 1});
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
  if (module.walk([](Operation *op) { return WalkResult(checkSigned(op)); })
          .wasInterrupted())
    return failure();
  module.walk(moveStrideIntoInput);
  // These get their own walk, as one walk applies only one pattern to an op.
  RewritePatternSet zeroPoints(context);
  populateTosaZeroPointImport(zeroPoints);
  walkAndApplyPatterns(module, std::move(zeroPoints));
  RewritePatternSet patterns(context);
  patterns.add(importGather).add(importScatter);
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
  RewritePatternSet pads(context);
  populateNegativePadImport(pads);
  walkAndApplyPatterns(module, std::move(pads));
  module.walk([](Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>() && op->use_empty())
      op->erase();
  });
  return success();
}
