//===- AssignLayouts.cpp - The Lay out phase ------------------------------===//

#include "Analysis/Contraction.h"
#include "Analysis/Indexing.h"
#include "IR/Carries.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Layout/ConstantArguments.h"
#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/TensorBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::exg {
#define GEN_PASS_DEF_ASSIGNLAYOUTSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The weights of a contraction as `[batch..., panel, reduction..., column]`.
struct PanelLayout {
  explicit PanelLayout(const Contraction &contraction);

  OpOperand *weights;
  int64_t columnDim;
  int64_t panelWidth;
  /// The order of the original dimensions, with panels in place of columns.
  SmallVector<int64_t> order;
  RankedTensorType type;
  AffineMap indexingMap;
};
} // namespace

PanelLayout::PanelLayout(const Contraction &contraction)
    : weights(contraction.weights), panelWidth(contraction.tile.columns) {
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

  auto source = cast<RankedTensorType>(weights->get().getType());
  SmallVector<int64_t> shape(source.getShape());
  SmallVector<AffineExpr> indices(map.getResults());
  shape[columnDim] = llvm::divideCeil(contraction.columns, panelWidth);
  indices[columnDim] = column.floorDiv(panelWidth);
  applyPermutationToVector(shape, order);
  applyPermutationToVector(indices, order);
  shape.push_back(panelWidth);
  indices.push_back(column % panelWidth);
  type = source.clone(shape);
  indexingMap = AffineMap::get(map.getNumDims(), 0, indices, map.getContext());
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

/// Whether a pass over the weights at run time saves more than it costs.
static bool paysToPack(const Contraction &contraction) {
  constexpr int64_t kRowsForTranspose = 8, kRowsForLocality = 32;
  constexpr int64_t kFirstLevelCacheBytes = int64_t{32} << 10;
  if (!contraction.hasContiguousColumns())
    return contraction.rows >= kRowsForTranspose;
  return contraction.rows >= kRowsForLocality &&
         getByteSize(contraction.weights->get().getType()) >
             kFirstLevelCacheBytes;
}

static SmallVector<PanelLayout>
chooseLayouts(ModuleOp module, const Calls &calls, uint64_t budget) {
  TargetAttr target = TargetAttr::lookup(module);
  // A GPU reads weights coalesced whichever way round they lie.
  if (llvm::Triple(target.getTriple()).isGPU())
    return {};
  ConstantArguments constants(calls);
  SmallVector<PanelLayout> layouts;
  module.walk([&](linalg::GenericOp op) {
    std::optional<Contraction> contraction = Contraction::find(op, target);
    if (!contraction || contraction->isPacked() ||
        op->getParentOfType<KernelOp>())
      return;
    Value weights = contraction->weights->get();
    bool isOnePanel = contraction->hasContiguousColumns() &&
                      contraction->columns == contraction->tile.columns;
    Operation *producer = weights.getDefiningOp();
    if (isOnePanel || (producer && isUniformTensor(producer)))
      return;

    PanelLayout layout(*contraction);
    if (!hasByteSize(layout.type))
      return;
    if (!constants.isConstant(weights)) {
      uint64_t bytes = getByteSize(layout.type);
      if (!paysToPack(*contraction) || bytes > budget)
        return;
      budget -= bytes;
    }
    layouts.push_back(layout);
  });
  return layouts;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

static void applyLayout(const PanelLayout &layout) {
  auto op = cast<linalg::GenericOp>(layout.weights->getOwner());
  Location loc = op.getLoc();
  OpBuilder builder(findPackingPoint(*layout.weights));
  Value padding = arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(layout.type.getElementType()));
  Value dest = buildEmpty(builder, loc, layout.type);
  OpFoldResult width = builder.getIndexAttr(layout.panelWidth);
  layout.weights->set(
      linalg::PackOp::create(builder, loc, layout.weights->get(), dest,
                             layout.columnDim, width, padding, layout.order)
          .getResult());

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps[layout.weights->getOperandNumber()] = layout.indexingMap;
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
}

namespace {
struct AssignLayouts : exg::impl::AssignLayoutsPassBase<AssignLayouts> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls))
      return signalPassFailure();
    llvm::for_each(chooseLayouts(module, *calls, scratchBudget), applyLayout);
    moveRearrangementsToCallers(*calls);

    // Readers that want the same panels share them.
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, module);

    // Every constant is folded before the packs that are left are expanded.
    for (auto populate : {populateConstantMoveFolding, populatePackExpansion}) {
      RewritePatternSet patterns(&getContext());
      populate(patterns);
      (void)applyPatternsGreedily(module, std::move(patterns));
    }
  }
};
} // namespace
