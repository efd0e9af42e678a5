//===- TosaPhases.cpp - Transposed convolutions, phase by phase -----------===//
//
// Upstream pads the weights with zeros to a multiple of the stride, and so
// turns an infinite input into NaNs beyond its window. Instead, the results
// that lie equally far beyond a multiple of the stride form a *phase*. It takes
// every stride-th tap, however many there are, and is a convolution of stride
// one.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Inference.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::exg;

/// Images and weights have their rows and columns in these dimensions.
static constexpr std::array<size_t, 2> kSpatialDims = {1, 2};

/// Builds the results of `op` that lie `phase` beyond a multiple of its
/// strides, without its padding.
static Value buildPhase(OpBuilder &builder, tosa::TransposeConv2DOp op,
                        ArrayRef<int64_t> phase) {
  UnitSlice taps(builder, op.getLoc(), op.getWeight().getType());
  SmallVector<int64_t> shape(shapeOf(op.getResult()));
  for (auto [dim, first, stride] :
       llvm::zip_equal(kSpatialDims, phase, op.getStride())) {
    int64_t count =
        llvm::divideCeil(shapeOf(op.getWeight())[dim] - first, stride);
    taps.offsets[dim] = builder.getIndexAttr(first);
    taps.sizes[dim] = builder.getIndexAttr(count);
    taps.strides[dim] = builder.getIndexAttr(stride);
    shape[dim] = shapeOf(op.getInput())[dim] + count - 1;
  }
  Value weights = taps.extract(builder, op.getLoc(), nullptr, op.getWeight());
  auto part = cast<tosa::TransposeConv2DOp>(builder.clone(*op));
  part.getWeightMutable().set(weights);
  part.setStride({1, 1});
  part.setOutPad({0, 0, 0, 0});
  part->getResult(0).setType(tensorTypeOf(op.getResult()).clone(shape));
  return part;
}

void exg::splitIntoPhases(tosa::TransposeConv2DOp op) {
  ArrayRef<int64_t> strides = op.getStride(),
                    kernel = shapeOf(op.getWeight()).slice(1, 2);
  if (!getElementTypeOrSelf(op.getInput()).isFloat() ||
      (kernel[0] % strides[0] == 0 && kernel[1] % strides[1] == 0))
    return;
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  RankedTensorType type = tensorTypeOf(op.getResult());

  // Negative padding crops, so the phases are laid on a larger canvas.
  UnitSlice kept(rewriter, loc, type);
  SmallVector<int64_t> canvasShape(type.getShape()), origin;
  for (auto [side, dim] : llvm::enumerate(kSpatialDims)) {
    int64_t before = op.getOutPad()[2 * side],
            after = op.getOutPad()[2 * side + 1];
    origin.push_back(std::max<int64_t>(before, 0));
    kept.offsets[dim] = rewriter.getIndexAttr(origin.back() - before);
    canvasShape[dim] += origin.back() - before + std::max<int64_t>(-after, 0);
  }
  Value canvas =
      BroadcastOp::create(rewriter, loc, type.clone(canvasShape), op.getBias());

  for (int64_t row : llvm::seq(std::min(strides[0], kernel[0]))) {
    for (int64_t column : llvm::seq(std::min(strides[1], kernel[1]))) {
      std::array<int64_t, 2> phase = {row, column};
      Value part = buildPhase(rewriter, op, phase);
      UnitSlice place(rewriter, loc, part.getType());
      for (auto [side, dim] : llvm::enumerate(kSpatialDims)) {
        place.offsets[dim] = rewriter.getIndexAttr(origin[side] + phase[side]);
        place.strides[dim] = rewriter.getIndexAttr(strides[side]);
      }
      canvas = place.insert(rewriter, loc, part, canvas);
    }
  }
  rewriter.replaceOp(op, kept.extract(rewriter, loc, type, canvas));
}
