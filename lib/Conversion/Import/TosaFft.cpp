//===- TosaFft.cpp - Importing TOSA's Fourier transforms ------------------===//
//
// Upstream computes direct sums, whose time is quadratic in the size of the
// image. A transform in two dimensions is an `exg.fft` along each.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::exg;

/// The dimensions after the batch.
enum : uint8_t { kHeight = 1, kWidth = 2 };

static bool hasFloats(Operation *op) {
  return llvm::all_of(
      llvm::concat<Value>(op->getOperands(), op->getResults()),
      [](Value value) {
        auto type = cast<ShapedType>(value.getType());
        return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(
            type.getElementType());
      });
}

static LogicalResult importFft(tosa::FFT2dOp op, PatternRewriter &rewriter) {
  if (!hasFloats(op))
    return failure();
  SmallVector<Value> parts = op->getOperands();
  for (int64_t axis : {kWidth, kHeight})
    parts = FftOp::create(rewriter, op.getLoc(), parts[0], parts[1], axis,
                          op.getInverse())
                ->getResults();
  rewriter.replaceOp(op, parts);
  return success();
}

/// Builds whether each of the first frequencies of a signal of `length` is its
/// own mirror image. They lie along the first dimension of `shape`.
static Value buildIsOwnMirror(SequenceBuilder &builder, ArrayRef<int64_t> shape,
                              int64_t length) {
  auto flags = llvm::map_to_vector(
      llvm::seq(shape.front()), [&](int64_t k) { return 2 * k % length == 0; });
  return arith::ConstantOp::create(
      builder,
      DenseElementsAttr::get(RankedTensorType::get(shape, builder.getI1Type()),
                             ArrayRef(flags)));
}

static LogicalResult importRealFft(tosa::RFFT2dOp op,
                                   PatternRewriter &rewriter) {
  if (!hasFloats(op))
    return failure();
  SequenceBuilder builder(op, rewriter);
  Value input = op.getInputReal(), zero = builder.constant(input, 0);
  int64_t height = shapeOf(input)[kHeight], width = shapeOf(input)[kWidth],
          kept = width / 2 + 1;
  auto rows = FftOp::create(builder, input,
                            builder.broadcast(zero, findShape(input)), kWidth);
  Value real = builder.fit(rows.getRealResult(), kWidth, kept);
  auto spectrum = FftOp::create(
      builder, real, builder.fit(rows.getImaginaryResult(), kWidth, kept),
      kHeight);

  // TOSA wants exactly 0 where symmetry makes the spectrum real.
  Value byRow = buildIsOwnMirror(builder, {height, 1}, height);
  Value isReal = builder.apply(ElementwiseKind::And,
                               {byRow, buildIsOwnMirror(builder, kept, width)});
  rewriter.replaceOp(
      op, {spectrum.getRealResult(),
           builder.apply(ElementwiseKind::Select,
                         {isReal, zero, spectrum.getImaginaryResult()})});
  return success();
}

void exg::populateTosaFftImport(RewritePatternSet &patterns) {
  patterns.add(importFft).add(importRealFft);
}
