//===- Panels.cpp - Weights in the order that products read them ----------===//
//
// A register tile reads a few columns of the weights, all along the depth.
// Stored as a *panel*, these are one stream of neighbouring addresses:
//
//   weights[k, n]   =>   panels[n floordiv 16, k, n mod 16]
//
// The product keeps its loops; only the map of its weights changes. Their
// scales and zero points get panels of the same width. For dot instructions,
// each column of a panel holds a quad of neighbours along the depth:
//
//   weights[k, n]   =>   panels[n floordiv 16, k floordiv 4, n mod 16, k mod 4]
//
// The last panel and the last quad are padded with zeros. Constants are always
// packed, since that costs nothing at run time.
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
#include "Transforms/Layout/PairSums.h"
#include "Transforms/Layout/ProductData.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The weights of a contraction as `[batch..., panel, reduction..., column]`.
struct PanelLayout {
  PanelLayout(const RegisterTiling &contraction, OpOperand *weights,
              int64_t width);

  /// Whether the weights already lie so.
  bool changesNothing() const;

  OpOperand *weights;
  int64_t columnDim;
  int64_t panelWidth;
  /// The dimension that is cut into quads, if any is.
  std::optional<int64_t> quadDim;
  /// The order of the original dimensions, with panels in place of columns.
  SmallVector<int64_t> order;
  TensorSpec packed;
  AffineMap indexingMap;
};

/// All that is to be packed for one product.
struct Packing {
  /// That of the weights comes first.
  SmallVector<PanelLayout, 1> layouts;
  std::optional<DotProduct> dot;
};
} // namespace

PanelLayout::PanelLayout(const RegisterTiling &contraction, OpOperand *weights,
                         int64_t width)
    : weights(weights), panelWidth(width),
      packed(TensorSpec::of(weights->get())) {
  AffineMap map = cast<linalg::GenericOp>(weights->getOwner())
                      .getMatchingIndexingMap(weights);
  AffineExpr column =
      getAffineDimExpr(contraction.columnLoop, map.getContext());
  columnDim = *map.getResultPosition(column);

  LoopNest nest = *LoopNest::get(weights->getOwner());
  auto rank = [&](int64_t dim) -> int64_t {
    for (unsigned loop : nest.getReductionLoops())
      if (map.getResult(dim).isFunctionOfDim(loop))
        return 2 + loop;
    return dim == columnDim;
  };
  order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
  llvm::stable_sort(order,
                    [&](int64_t a, int64_t b) { return rank(a) < rank(b); });

  Extents shape = packed.shape;
  SmallVector<AffineExpr> indices(map.getResults());
  Extents innerShape;
  SmallVector<AffineExpr> innerIndices;
  auto cut = [&](int64_t dim, int64_t size) {
    innerShape.push_back(size);
    innerIndices.push_back(indices[dim] % size);
    shape[dim] = shape[dim].ceilDiv(size);
    indices[dim] = indices[dim].floorDiv(size);
  };
  cut(columnDim, panelWidth);
  if (contraction.dot && weights == contraction.weights) {
    quadDim =
        llvm::find_if(indices,
                      [&](AffineExpr index) {
                        return index.isFunctionOfDim(contraction.dot->loop);
                      }) -
        indices.begin();
    cut(*quadDim, kQuad);
  }
  applyPermutationToVector(shape, order);
  applyPermutationToVector(indices, order);
  shape.append(innerShape);
  indices.append(innerIndices);
  packed = packed.with(shape);
  indexingMap = AffineMap::get(map.getNumDims(), 0, indices, map.getContext());
}

bool PanelLayout::changesNothing() const {
  ArrayRef<int64_t> shape =
      cast<ShapedType>(weights->get().getType()).getShape();
  auto stored = llvm::filter_to_vector(
      order, [&](int64_t dim) { return dim != columnDim && shape[dim] != 1; });
  stored.push_back(columnDim);
  return !quadDim && shape[columnDim] == panelWidth && llvm::is_sorted(stored);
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
  if (contraction.dot || !contraction.hasContiguousColumns())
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

static Attribute getConstant(const RegisterTiling &contraction) {
  Attribute constant;
  matchPattern(contraction.weights->get(), m_Constant(&constant));
  return constant;
}

namespace {
class PackingChooser {
public:
  PackingChooser(ModuleOp module, const Calls &calls, ScratchBudget &budget)
      : module(module), target(TargetDescription::of(module)), constants(calls),
        budget(budget) {}

  SmallVector<Packing, 0> run();

private:
  std::optional<Packing> choose(RegisterTiling contraction);
  bool canAfford(const RegisterTiling &contraction, const Packing &packing);

  ModuleOp module;
  TargetDescription target;
  ConstantArguments constants;
  ScratchBudget &budget;
  /// The narrowest panels that a product wants of each constant, for each
  /// number of columns. Those suit the others too, so that it is stored once.
  DenseMap<std::pair<Attribute, int64_t>, int64_t> sharedWidths;
};
} // namespace

bool PackingChooser::canAfford(const RegisterTiling &contraction,
                               const Packing &packing) {
  int64_t bytes = 0;
  for (const PanelLayout &layout : packing.layouts) {
    if (!canHaveByteSize(layout.packed.type))
      return false;
    if (!constants.isConstant(layout.weights->get()))
      bytes += estimate(multiplyAll(layout.packed.shape)) *
               getElementBytes(layout.packed.type.getElementType());
  }
  return (constants.isConstant(contraction.weights->get()) ||
          paysToPack(contraction, target)) &&
         budget.trySpend(bytes);
}

std::optional<Packing> PackingChooser::choose(RegisterTiling contraction) {
  // Only panels tell code generation to read the product the other way round.
  bool isTurned = isBetterTiled(*contraction.weights, target) &&
                  !constants.isConstant(contraction.weights->get());
  if (isTurned) {
    std::optional<RegisterTiling> turned =
        contraction.hasContiguousColumns()
            ? std::nullopt
            : RegisterTiling::choose(contraction.weights->getOwner(), target,
                                     contraction.weights);
    if (!turned)
      return std::nullopt;
    contraction = *turned;
  }
  Operation *producer = contraction.weights->get().getDefiningOp();
  if (producer && isUniformTensor(producer))
    return std::nullopt;
  if (contraction.dot && !budget.trySpend(countQuadBytes(*contraction.dot)))
    contraction.dot.reset();

  int64_t width =
      sharedWidths.lookup_or({getConstant(contraction), contraction.columns},
                             contraction.tile.columns);
  Packing packing{{PanelLayout(contraction, contraction.weights, width)},
                  contraction.dot};
  for (OpOperand *parameter : contraction.parameters)
    packing.layouts.emplace_back(contraction, parameter, width);
  bool changesNothing =
      llvm::all_of(packing.layouts, std::mem_fn(&PanelLayout::changesNothing));
  if ((changesNothing && !isTurned) || !canAfford(contraction, packing))
    return std::nullopt;
  return packing;
}

SmallVector<Packing, 0> PackingChooser::run() {
  SmallVector<RegisterTiling, 0> products;
  module.walk([&](linalg::GenericOp op) {
    std::optional<RegisterTiling> product = RegisterTiling::choose(op, target);
    if (!product || product->isPacked() || op->getParentOfType<KernelOp>())
      return;
    products.push_back(*product);
    if (Attribute constant = getConstant(*product)) {
      int64_t &width =
          sharedWidths.try_emplace({constant, product->columns}, INT64_MAX)
              .first->second;
      width = std::min(width, product->tile.columns);
    }
  });
  SmallVector<Packing, 0> packings;
  for (const RegisterTiling &product : products)
    if (std::optional<Packing> packing = choose(product))
      packings.push_back(std::move(*packing));
  return packings;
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
  SmallVector<int64_t> dims{layout.columnDim};
  if (layout.quadDim)
    dims.push_back(*layout.quadDim);
  auto tiles = getAsIndexOpFoldResult(
      builder.getContext(),
      layout.packed.type.getShape().take_back(dims.size()));
  return linalg::PackOp::create(builder, loc, layout.weights->get(), dest, dims,
                                tiles, padding, layout.order)
      .getResult();
}

static void applyLayout(const PanelLayout &layout) {
  OpBuilder builder(findPackingPoint(*layout.weights));
  auto *build =
      isOpen(layout.weights->get().getType()) ? buildOpenPanels : buildPanels;
  setInput(*layout.weights,
           build(builder, layout.weights->getOwner()->getLoc(), layout),
           layout.indexingMap);
}

void exg::packWeights(ModuleOp module, const Calls &calls,
                      ScratchBudget &budget) {
  for (const Packing &packing : PackingChooser(module, calls, budget).run()) {
    if (packing.dot) {
      storeDataInQuads(*packing.dot);
      fitPairs(*packing.dot);
    }
    llvm::for_each(packing.layouts, applyLayout);
  }
}
