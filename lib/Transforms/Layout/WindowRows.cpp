//===- WindowRows.cpp - A row of a window as one run of bytes -------------===//
//
// The first layer of a network has one channel, or three. With channels last, a
// row of its window is still a run of neighbouring bytes, which has quads:
//
//   image[y, s * x + tap, c]   =>   flat[y, s * x * C + k],   k = tap * C + c
//
// The run is filled up to whole quads with weights of zero. The product reads
// the runs through a broadcast, which Fuse turns into the index above.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/WindowRows.h"

#include "Analysis/Constants.h"
#include "Analysis/DotProduct.h"
#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/Resources.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct WindowRow {
  static std::optional<WindowRow> find(const Convolution &convolution);

  int64_t countBytes() const { return llvm::alignTo(taps * channels, kQuad); }

  /// The loops along the image's row, and along the window's.
  AffineExpr pixel, tap;
  int64_t pixels, stride, taps, channels;
  /// In the filter. It has no dimension for a single channel.
  unsigned tapDim;
  std::optional<unsigned> channelDim;
};
} // namespace

static bool multipliesBytes(const Convolution &convolution) {
  return isa_and_present<arith::MulIOp>(convolution.multiplication) &&
         llvm::all_of(convolution.factors,
                      [](const Contraction::Factor &factor) {
                        std::optional<Quantized> element =
                            Quantized::read(factor.value);
                        return element && !element->zeroPoint &&
                               element->integer.getType().isInteger(8);
                      }) &&
         // A weight of zero must count as zero.
         llvm::any_of(
             convolution.factors, [&](const Contraction::Factor &factor) {
               return Quantized::read(factor.value)->integer ==
                      linalg::GenericOp(convolution.op)
                          .getMatchingBlockArgument(convolution.filter);
             });
}

std::optional<WindowRow> WindowRow::find(const Convolution &convolution) {
  constexpr int64_t kFewChannels = 16;
  ArrayRef<AffineExpr> indices = convolution.imageMap.getResults();
  if (indices.size() < 2)
    return std::nullopt;
  WindowRow row{};
  row.channels = shapeOf(convolution.image->get()).back();
  if (row.channels != 1)
    row.channelDim = convolution.filterMap.getResultPosition(indices.back());
  AffineExpr column = indices[indices.size() - 2];
  AffineMap others = convolution.imageMap.getMajorSubMap(indices.size() - 2);
  for (auto [loop, trips] : llvm::enumerate(convolution.nest.getExtents())) {
    AffineExpr own = getAffineDimExpr(loop, column.getContext());
    bool isChannel = row.channelDim && indices.back() == own;
    if (isChannel && !convolution.isDepth(loop))
      return std::nullopt;
    if (!isChannel && !column.isFunctionOfDim(loop))
      continue;
    if (convolution.nest.isOpen(loop) ||
        (others && others.isFunctionOfDim(loop)))
      return std::nullopt;
    if (isChannel)
      continue;
    SmallVector<int64_t> unit(convolution.imageMap.getNumDims(), 0);
    unit[loop] = 1;
    if (convolution.isDepth(loop)) {
      std::tie(row.tap, row.taps) = std::pair(own, trips);
    } else {
      std::tie(row.pixel, row.pixels) = std::pair(own, trips);
      row.stride = convolution.imageMap.compose(unit)[indices.size() - 2];
    }
  }
  if (row.channels < 1 || row.channels >= kFewChannels ||
      row.channels % kQuad == 0 || (row.channels != 1 && !row.channelDim) ||
      !row.tap || !row.pixel || row.stride < 1 ||
      simplifyAffineExpr(column - row.pixel * row.stride - row.tap,
                         convolution.imageMap.getNumDims(), 0) != 0)
    return std::nullopt;
  std::optional<unsigned> tapDim =
      convolution.filterMap.getResultPosition(row.tap);
  row.tapDim = tapDim.value_or(0);
  return tapDim ? std::optional(row) : std::nullopt;
}

static TypedAttr joinFilter(ElementsAttr filter, const WindowRow &row) {
  ArrayRef<int64_t> shape = filter.getShapedType().getShape();
  Shape joined(shape);
  joined[row.tapDim] = row.countBytes();
  if (row.channelDim)
    joined[*row.channelDim] = 1;
  SmallVector<int64_t> from = computeStrides(shape),
                       to = computeStrides(joined);
  return createResource(RankedTensorType::get(joined, filter.getElementType()),
                        "filter", [&](MutableArrayRef<char> bytes) {
                          SmallVector<char> scratch;
                          for (auto [position, byte] :
                               llvm::enumerate(getBytes(filter, scratch))) {
                            SmallVector<int64_t> place =
                                delinearize(position, from);
                            if (row.channelDim)
                              place[row.tapDim] =
                                  place[row.tapDim] * row.channels +
                                  std::exchange(place[*row.channelDim], 0);
                            bytes[linearize(place, to)] = byte;
                          }
                        });
}

/// Returns `image` with its last two dimensions as one, of at least `length`.
static Value buildFlatImage(ImplicitLocOpBuilder &builder, Value image,
                            int64_t length) {
  size_t rank = shapeOf(image).size() - 1;
  int64_t channels = shapeOf(image).back();
  SmallVector<int64_t> low(rank, 0), high(rank, 0);
  int64_t missing =
      std::max<int64_t>(length - shapeOf(image)[rank - 1] * channels, 0);
  Value padding = arith::ConstantIntOp::create(builder, 0, 8);
  if (auto pad = image.getDefiningOp<tensor::PadOp>();
      pad && isUniformPad(pad) && pad.getHigh().empty() &&
      !pad.getPaddedDims().test(rank) &&
      pad.getConstantPaddingValue().getParentRegion() != &pad.getRegion()) {
    image = pad.getSource();
    low.assign(pad.getStaticLow().drop_back());
    high.assign(pad.getStaticHigh().drop_back());
    padding = pad.getConstantPaddingValue();
  }
  low.back() *= channels;
  high.back() = high.back() * channels + missing;

  auto groups = llvm::map_to_vector(llvm::seq<int64_t>(rank), [](int64_t dim) {
    return ReassociationIndices{dim};
  });
  groups.back().push_back(rank);
  image = tensor::CollapseShapeOp::create(builder, image, groups);
  if (llvm::none_of(llvm::concat<int64_t>(low, high), llvm::identity()))
    return image;
  return tensor::PadOp::create(
      builder, Type(), image, getAsIndexOpFoldResult(image.getContext(), low),
      getAsIndexOpFoldResult(image.getContext(), high), padding);
}

bool exg::joinWindowRows(const Convolution &convolution,
                         ScratchBudget &budget) {
  linalg::GenericOp op = convolution.op;
  Value image = convolution.image->get();
  ElementsAttr filter;
  if (TargetDescription::of(op).dotBytes == 0 ||
      !multipliesBytes(convolution) ||
      !matchPattern(convolution.filter->get(), m_Constant(&filter)) ||
      !hasBytes(filter) || !getElementTypeOrSelf(image).isInteger(8) ||
      op.getNumDpsInputs() != 2)
    return false;
  std::optional<WindowRow> row = WindowRow::find(convolution);
  if (!row || ShapedType::isDynamic(shapeOf(image).drop_back().back()) ||
      !budget.trySpend(estimateBytes(image)))
    return false;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  int64_t step = row->stride * row->channels;
  Value flat = buildFlatImage(builder, image,
                              (row->pixels - 1) * step + row->countBytes());
  Extents shape = findShape(image);
  shape.end()[-2] = row->pixels;
  shape.back() = row->countBytes();
  SmallVector<AffineExpr> places = getLoops(op.getContext(), 0, shape.size());
  AffineExpr byte = places.pop_back_val();
  places.back() = places.back() * step + byte;
  Value runs = buildRearrangement(
      builder, op.getLoc(), TensorSpec::of(image).with(shape), flat,
      AffineMap::get(shape.size(), 0, places, op.getContext()));

  SmallVector<AffineExpr> indices(
      convolution.imageMap.getResults().drop_back(2));
  indices.append({row->pixel, row->tap});
  setInput(*convolution.image, runs,
           AffineMap::get(op.getNumLoops(), 0, indices, op.getContext()));
  convolution.filter->set(
      arith::ConstantOp::create(builder, joinFilter(filter, *row)));
  return true;
}
