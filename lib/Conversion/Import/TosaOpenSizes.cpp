//===- TosaOpenSizes.cpp - TOSA on open dimensions ------------------------===//
//
// Upstream lowers most TOSA ops with dynamic shapes. Those that it does not
// become compute ops here, or are refused with a remedy.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Conversion/Import/Steps.h"
#include "IR/Remedies.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace mlir::exg;

static bool isOpenBeyondBatch(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type && ShapedType::isDynamicShape(type.getShape().drop_front());
}

template <typename Op>
static Value buildInShape(OpBuilder &builder, Location loc, Value input,
                          ArrayRef<Extent> shape) {
  TensorSpec spec(shape, getElementTypeOrSelf(input));
  return Op::create(builder, loc, spec.type, input,
                    buildOpenSizes(builder, loc, spec.type, shape));
}

static void replace(PatternRewriter &rewriter, Operation *op, Value result) {
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResult(0).getType(), result));
}

static LogicalResult importTile(tosa::TileOp op, PatternRewriter &rewriter) {
  SmallVector<int64_t> multiples;
  if (!isOpen(op.getInput1().getType()) ||
      failed(op.getConstantMultiples(multiples)))
    return failure();
  Extents single, repeated, merged;
  for (auto [multiple, extent] :
       llvm::zip_equal(multiples, findShape(op.getInput1()))) {
    single.append({1, extent});
    repeated.append({multiple, extent});
    merged.push_back(multiple * extent);
  }
  Location loc = op.getLoc();
  Value result = buildInShape<ReshapeOp>(rewriter, loc, op.getInput1(), single);
  result = buildInShape<BroadcastOp>(rewriter, loc, result, repeated);
  replace(rewriter, op, buildInShape<ReshapeOp>(rewriter, loc, result, merged));
  return success();
}

static LogicalResult importAveragePool(tosa::AvgPool2dOp op,
                                       PatternRewriter &rewriter) {
  if (!isOpenBeyondBatch(op.getInput()))
    return failure();
  ArrayRef<int64_t> pad = op.getPad();
  replace(rewriter, op,
          PoolOp::create(rewriter, op.getLoc(), PoolKind::Average,
                         op.getInput(), op.getKernel(), op.getStride(),
                         /*dilations=*/ArrayRef<int64_t>(),
                         ArrayRef{pad[0], pad[2]}, ArrayRef{pad[1], pad[3]}));
  return success();
}

/// Builds `(k * step + offset) / scale` for each k below `count`.
static Value buildPositions(OpBuilder &builder, Location loc,
                            const Extent &count, int64_t step, int64_t offset,
                            int64_t scale) {
  Type real = builder.getF64Type();
  return buildElementwise(
      builder, loc, {count, real}, {},
      [&](OpBuilder &nested, ValueRange) -> Value {
        ImplicitLocOpBuilder body(loc, nested);
        Value place = buildExtent(
            body, loc,
            Extent::of({linalg::IndexOp::create(body, 0)}) * step + offset);
        place = arith::SIToFPOp::create(
            body, real,
            arith::IndexCastOp::create(body, body.getI64Type(), place));
        return arith::DivFOp::create(
            body, place,
            arith::ConstantOp::create(body, body.getF64FloatAttr(scale)));
      });
}

static LogicalResult importResize(tosa::ResizeOp op,
                                  PatternRewriter &rewriter) {
  SmallVector<int64_t> scale, offset, border;
  if (!isOpenBeyondBatch(op.getInput()) ||
      !tosa::getConstShapeValues(op.getScale().getDefiningOp(), scale) ||
      !tosa::getConstShapeValues(op.getOffset().getDefiningOp(), offset) ||
      !tosa::getConstShapeValues(op.getBorder().getDefiningOp(), border))
    return failure();
  ResizeKind kind = op.getMode() == tosa::ResizeMode::BILINEAR
                        ? ResizeKind::Linear
                        : ResizeKind::Nearest;
  Value image = op.getInput();
  for (int64_t axis : {0, 1}) {
    int64_t numerator = scale[2 * axis], denominator = scale[2 * axis + 1];
    Extent last = (findExtent(op.getInput(), axis + 1) - 1) * numerator -
                  offset[axis] + border[axis];
    Value positions =
        buildPositions(rewriter, op.getLoc(), last.floorDiv(denominator) + 1,
                       denominator, offset[axis], numerator);
    image = ResizeOp::create(rewriter, op.getLoc(), kind, image, axis + 1,
                             DenseF64ArrayAttr(), positions,
                             /*stretch=*/APFloat(1.0), /*slope=*/APFloat(0.0));
  }
  replace(rewriter, op, image);
  return success();
}

void exg::populateTosaOpenSizeImport(RewritePatternSet &patterns) {
  patterns.add(importTile).add(importAveragePool).add(importResize);
}

LogicalResult exg::checkStaticEnough(Operation *op) {
  auto isOpenInteger = [](Value image) {
    return isOpenBeyondBatch(image) && !getElementTypeOrSelf(image).isFloat();
  };
  bool isTooOpen =
      TypeSwitch<Operation *, bool>(op)
          .Case([](tosa::TransposeConv2DOp convolution) {
            return isOpen(convolution.getType()) ||
                   llvm::any_of(convolution->getOperandTypes(), isOpen);
          })
          .Case([](tosa::RFFT2dOp transform) {
            return isOpenBeyondBatch(transform.getInputReal());
          })
          .Case([&](tosa::AvgPool2dOp pool) {
            return isOpenInteger(pool.getInput());
          })
          .Case([&](tosa::ResizeOp resize) {
            return resize.getMode() == tosa::ResizeMode::BILINEAR &&
                   isOpenInteger(resize.getInput());
          })
          .Default(false);
  if (!isTooOpen)
    return success();
  InFlightDiagnostic diag =
      op->emitOpError("cannot have these dimensions open; fix them with ");
  nameOption(diag, "shapes", "--shape");
  return diag;
}

/// Where an open extent may be one, upstream branches between its operand and
/// a larger copy of it. As one op, that is known to be none for equal extents.
void exg::importTosaBroadcasts(ModuleOp module) {
  module.walk([](scf::IfOp branch) {
    if (isInElementBody(branch) || branch.getNumResults() != 1)
      return;
    IRRewriter rewriter(branch);
    Value larger = branch.thenYield().getOperand(0);
    auto type = cast<RankedTensorType>(larger.getType());
    rewriter.replaceOpWithNewOp<BroadcastOp>(
        branch, type, branch.elseYield().getOperand(0),
        buildOpenSizes(rewriter, branch.getLoc(), type, findShape(larger)));
  });
}
