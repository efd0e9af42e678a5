//===- IdleTaps.cpp - Taps that only ever see padding ---------------------===//
//
// Deep in a network an image may be smaller than a window, above all a dilated
// one or one along time. Its outer taps then multiply only the zeros of the
// padding.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/IdleTaps.h"

#include "Analysis/Constants.h"
#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/Resources.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// What is left of a filter, and of the padding of its image.
struct Crop {
  Shape offsets, sizes, low, high;
};
} // namespace

/// Any other weight would make NaN of a zero.
static bool isFinite(ElementsAttr filter) {
  SmallVector<char> scratch;
  ArrayRef<char> bytes = getBytes(filter, scratch);
  for (; !bytes.empty(); bytes = bytes.drop_front(sizeof(float)))
    if (!std::isfinite(llvm::support::endian::read<float>(
            bytes.data(), llvm::endianness::native)))
      return false;
  return true;
}

static Crop findCrop(const Convolution &convolution, tensor::PadOp pad) {
  ArrayRef<int64_t> filter = shapeOf(convolution.filter->get());
  Crop crop{Shape(filter.size(), 0), Shape(filter), Shape(pad.getStaticLow()),
            Shape(pad.getStaticHigh())};
  for (auto [tapDim, tap] :
       llvm::enumerate(convolution.filterMap.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(tap);
    if (!loop || !convolution.isDepth(loop.getPosition()))
      continue;
    auto dims = llvm::filter_to_vector(
        llvm::seq(convolution.imageMap.getNumResults()), [&](unsigned dim) {
          return convolution.imageMap.getResult(dim).isFunctionOfDim(
              loop.getPosition());
        });
    if (dims.size() != 1 || convolution.imageMap.getResult(dims[0]) == tap)
      continue;
    unsigned dim = dims[0];
    auto findRead = [&](int64_t number) {
      auto box =
          llvm::map_to_vector(convolution.nest.getExtents(), [](int64_t trips) {
            return Interval{0, trips - 1};
          });
      box[loop.getPosition()] = {number, number};
      return *findInterval(convolution.imageMap.getResult(dim), box);
    };
    int64_t begin = pad.getStaticLow()[dim],
            end = begin + pad.getSourceType().getDimSize(dim);
    int64_t step = findRead(1).least - findRead(0).least;
    int64_t &first = crop.offsets[tapDim], &count = crop.sizes[tapDim];
    for (; count > 1 && step > 0 && crop.low[dim] >= step &&
           findRead(first).greatest < begin;
         ++first, --count)
      crop.low[dim] -= step;
    for (; count > 1 && step > 0 && crop.high[dim] >= step &&
           findRead(first + count - 1).least >= end;
         --count)
      crop.high[dim] -= step;
  }
  return crop;
}

void exg::dropIdleTaps(const Convolution &convolution) {
  auto pad = convolution.image->get().getDefiningOp<tensor::PadOp>();
  auto constant = convolution.filter->get().getDefiningOp<arith::ConstantOp>();
  if (!pad || !constant || !constant->hasOneUse() || !isUniformPad(pad) ||
      !pad.getType().hasStaticShape() ||
      !matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat()) ||
      !convolution.isPlainSumOfProducts() ||
      !pad.getType().getElementType().isF32())
    return;
  auto filter = cast<ElementsAttr>(constant.getValue());
  Crop crop = findCrop(convolution, pad);
  if (ArrayRef(crop.sizes) == filter.getShapedType().getShape() ||
      !hasBytes(filter) || !isFinite(filter))
    return;

  ImplicitLocOpBuilder builder(pad.getLoc(), convolution.op);
  Value zero = arith::ConstantOp::create(builder, builder.getF32FloatAttr(0));
  convolution.image->set(tensor::PadOp::create(
      builder, Type(), pad.getSource(),
      getAsIndexOpFoldResult(pad.getContext(), crop.low),
      getAsIndexOpFoldResult(pad.getContext(), crop.high), zero));
  convolution.filter->set(arith::ConstantOp::create(
      builder, sliceConstant(filter, crop.offsets, crop.sizes)));
  constant.erase();
  ResourceCollector::noteDropped(pad->getParentOfType<ModuleOp>(),
                                 getByteSize(filter.getType()));
}
