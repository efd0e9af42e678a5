//===- Panels.cpp - Weights in the order that products read them ----------===//
//
// A register tile reads a few columns of the weights, all along the depth.
// Stored as a *panel*, these are one stream of neighbouring addresses:
//
//   weights[k, n]   =>   panels[n floordiv 16, k, n mod 16]
//
// The product keeps its loops; only the map of its weights changes. The last
// panel is padded with zeros. Constants are always packed, since that costs
// nothing at run time.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/Panels.h"

#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/RegisterTiling.h"
#include "IR/Carries.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "Transforms/Layout/Caches.h"
#include "Transforms/Layout/ConstantArguments.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The weights of a contraction as `[batch..., panel, reduction..., column]`.
struct PanelLayout {
  PanelLayout(const RegisterTiling &contraction, int64_t width);

  /// Whether the weights already lie so.
  bool changesNothing() const;

  OpOperand *weights;
  int64_t columnDim;
  int64_t panelWidth;
  /// The order of the original dimensions, with panels in place of columns.
  SmallVector<int64_t> order;
  TensorSpec packed;
  AffineMap indexingMap;
};
} // namespace

PanelLayout::PanelLayout(const RegisterTiling &contraction, int64_t width)
    : weights(contraction.weights), panelWidth(width),
      packed(TensorSpec::of(weights->get())) {
  AffineMap map = contraction.weightsMap;
  AffineExpr column =
      getAffineDimExpr(contraction.columnLoop, map.getContext());
  columnDim = *map.getResultPosition(column);

  LoopNest nest = *LoopNest::get(weights->getOwner());
  auto rank = [&](int64_t dim) -> int64_t {
    auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
    if (loop &&
        llvm::is_contained(nest.getReductionLoops(), loop.getPosition()))
      return 2 + loop.getPosition();
    return dim == columnDim;
  };
  order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
  llvm::stable_sort(order,
                    [&](int64_t a, int64_t b) { return rank(a) < rank(b); });

  Extents shape = packed.shape;
  SmallVector<AffineExpr> indices(map.getResults());
  shape[columnDim] = shape[columnDim].ceilDiv(panelWidth);
  indices[columnDim] = column.floorDiv(panelWidth);
  applyPermutationToVector(shape, order);
  applyPermutationToVector(indices, order);
  shape.push_back(panelWidth);
  indices.push_back(column % panelWidth);
  packed = packed.with(shape);
  indexingMap = AffineMap::get(map.getNumDims(), 0, indices, map.getContext());
}

bool PanelLayout::changesNothing() const {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(weights->get().getType()).getShape();
  auto stored = llvm::filter_to_vector(
      order, [&](int64_t dim) { return dim != columnDim && shape[dim] != 1; });
  stored.push_back(columnDim);
  return shape[columnDim] == panelWidth && llvm::is_sorted(stored);
}

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// Returns the outermost loop around the reader of `operand` that does not
/// change it, or else the reader.
static Operation *findPackingPoint(OpOperand &operand) {
  Operation *point = operand.getOwner();
  for (Operation *inner = point;
       inner->getParentRegion() != operand.get().getParentRegion();
       inner = inner->getParentOp())
    if (isLoop(inner->getParentOp()))
      point = inner->getParentOp();
  return point;
}

/// Whether the weights are a cache, and a call may bring one row.
static bool mayBeStepOverCache(const RegisterTiling &contraction) {
  LoopNest nest = *LoopNest::get(contraction.weights->getOwner());
  return isCache(contraction.weights->get()) &&
         llvm::any_of(contraction.rowLoops,
                      [&](unsigned loop) { return nest.isOpen(loop); });
}

/// Whether a pass over the weights at run time saves more than it costs.
static bool paysToPack(const RegisterTiling &contraction,
                       const TargetDescription &target) {
  constexpr int64_t kRowsForTranspose = 8, kRowsForLocality = 32;
  constexpr int64_t kLikelyTrips = 32;
  if (mayBeStepOverCache(contraction))
    return false;
  double rows = contraction.rows;
  Operation *point = findPackingPoint(*contraction.weights);
  for (Operation *op = contraction.weights->getOwner(); op != point;) {
    op = op->getParentOp();
    if (isLoop(op))
      rows *= countTrips(op).value_or(kLikelyTrips);
  }
  if (!contraction.hasContiguousColumns())
    return rows >= kRowsForTranspose;
  return rows >= kRowsForLocality &&
         estimateBytes(contraction.weights->get(), Assume::Large) >
             target.firstLevelCacheBytes;
}

/// Whether `weights` are large, computed by the program, and dwarf the other
/// operands, as the scores of an attention do. The Tile phase can keep such a
/// tensor from ever being whole, but not once it is packed.
static bool isBetterTiled(OpOperand &weights, const TargetDescription &target) {
  constexpr int64_t kMinRatio = 4;
  auto countBytes = [](Value value) {
    auto type = dyn_cast<ShapedType>(value.getType());
    return type && canHaveByteSize(type) ? estimateBytes(value, Assume::Large)
                                         : 0;
  };
  int64_t share = countBytes(weights.get()) / kMinRatio;
  return weights.get().getDefiningOp<linalg::GenericOp>() &&
         share >= target.secondLevelCacheBytes &&
         llvm::all_of(weights.getOwner()->getOperands(), [&](Value operand) {
           return operand == weights.get() || countBytes(operand) <= share;
         });
}

/// Returns the narrowest panels that a product wants of each constant. Those
/// suit the others too, so that it is stored once.
static DenseMap<std::pair<Attribute, int64_t>, int64_t>
findSharedWidths(ModuleOp module, const TargetDescription &target) {
  DenseMap<std::pair<Attribute, int64_t>, int64_t> widths;
  module.walk([&](linalg::GenericOp op) {
    std::optional<RegisterTiling> product = RegisterTiling::choose(op, target);
    Attribute constant;
    if (!product ||
        !matchPattern(product->weights->get(), m_Constant(&constant)))
      return;
    int64_t &width = widths.try_emplace({constant, product->columns}, INT64_MAX)
                         .first->second;
    width = std::min(width, product->tile.columns);
  });
  return widths;
}

static SmallVector<PanelLayout>
chooseLayouts(ModuleOp module, const Calls &calls, ScratchBudget &budget) {
  TargetDescription target = TargetDescription::of(module);
  ConstantArguments constants(calls);
  auto sharedWidths = findSharedWidths(module, target);
  SmallVector<PanelLayout> layouts;
  module.walk([&](linalg::GenericOp op) {
    std::optional<RegisterTiling> contraction =
        RegisterTiling::choose(op, target);
    if (!contraction || contraction->isPacked() ||
        op->getParentOfType<KernelOp>())
      return;
    // Only panels tell code generation to read the product the other way round.
    bool isTurned = isBetterTiled(*contraction->weights, target) &&
                    !constants.isConstant(contraction->weights->get());
    if (isTurned)
      contraction =
          contraction->hasContiguousColumns()
              ? std::nullopt
              : RegisterTiling::choose(op, target, contraction->weights);
    if (!contraction)
      return;
    Value weights = contraction->weights->get();
    Operation *producer = weights.getDefiningOp();
    if (producer && isUniformTensor(producer))
      return;

    Attribute constant;
    matchPattern(weights, m_Constant(&constant));
    PanelLayout layout(*contraction,
                       sharedWidths.lookup_or({constant, contraction->columns},
                                              contraction->tile.columns));
    if ((layout.changesNothing() && !isTurned) ||
        !canHaveByteSize(layout.packed.type))
      return;
    if (constants.isConstant(weights) ||
        (paysToPack(*contraction, target) &&
         budget.trySpend(estimate(multiplyAll(layout.packed.shape)) *
                         getElementBytes(getElementTypeOrSelf(weights)))))
      layouts.push_back(layout);
  });
  return layouts;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

/// Upstream expands only the packs of static shapes, so this builds the ops
/// that it would.
static Value buildOpenPanels(OpBuilder &builder, Location loc,
                             const PanelLayout &layout) {

  Value source = layout.weights->get();
  Extent columns = findExtent(source, layout.columnDim);
  Extent missing =
      columns.ceilDiv(layout.panelWidth) * layout.panelWidth - columns;
  if (missing != 0) {
    SmallVector<OpFoldResult> low(layout.order.size(), builder.getIndexAttr(0)),
        high = low;
    high[layout.columnDim] = buildSize(builder, loc, missing);
    Value zero = arith::ConstantOp::create(
        builder, loc, builder.getZeroAttr(getElementTypeOrSelf(source)));
    source =
        tensor::PadOp::create(builder, loc, Type(), source, low, high, zero);
  }
  SmallVector<AffineExpr> at =
      getLoops(builder.getContext(), 0, layout.order.size());
  applyPermutationToVector(at, invertPermutationVector(layout.order));
  at[layout.columnDim] = at[layout.columnDim] * layout.panelWidth +
                         builder.getAffineDimExpr(at.size());
  return buildRearrangement(
      builder, loc, layout.packed, source,
      AffineMap::get(at.size() + 1, 0, at, builder.getContext()));
}

static Value buildPanels(OpBuilder &builder, Location loc,
                         const PanelLayout &layout) {
  Value padding = arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(layout.packed.type.getElementType()));
  Value dest = buildEmpty(builder, loc, layout.packed);
  OpFoldResult width = builder.getIndexAttr(layout.panelWidth);
  return linalg::PackOp::create(builder, loc, layout.weights->get(), dest,
                                layout.columnDim, width, padding, layout.order)
      .getResult();
}

static void applyLayout(const PanelLayout &layout) {
  auto op = cast<linalg::GenericOp>(layout.weights->getOwner());
  OpBuilder builder(findPackingPoint(*layout.weights));
  layout.weights->set((isOpen(layout.weights->get().getType())
                           ? buildOpenPanels
                           : buildPanels)(builder, op.getLoc(), layout));

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps[layout.weights->getOperandNumber()] = layout.indexingMap;
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
}

void exg::packWeights(ModuleOp module, const Calls &calls,
                      ScratchBudget &budget) {
  llvm::for_each(chooseLayouts(module, calls, budget), applyLayout);
}
