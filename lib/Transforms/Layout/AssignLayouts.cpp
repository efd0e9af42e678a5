//===- AssignLayouts.cpp - Layouts that suit the target's products --------===//
//
// The Lay out phase runs on generics, before they are fused. It first makes
// quantized products plain ones of integers. For a CPU it then gives products
// and convolutions their quickest form, and packs their weights. For a GPU it
// splits searches. Packing is
// only a `linalg.pack` at first: one of a constant is folded here, and one that
// is left becomes generics, and so a kernel.
//
// Most of these rewrites buy speed with memory, so all draw on one budget.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Convolution.h"
#include "Analysis/Estimates.h"
#include "Analysis/Indexing.h"
#include "Analysis/Structure.h"
#include "Target/Target.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Layout/Caches.h"
#include "Transforms/Layout/ChannelsLast.h"
#include "Transforms/Layout/ConstantArguments.h"
#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/Layout/DepthBlocks.h"
#include "Transforms/Layout/IdleTaps.h"
#include "Transforms/Layout/IntegerSums.h"
#include "Transforms/Layout/Panels.h"
#include "Transforms/Layout/ProductData.h"
#include "Transforms/Layout/Searches.h"
#include "Transforms/Layout/TiedWeights.h"
#include "Transforms/Layout/TripProducts.h"
#include "Transforms/Layout/WindowRows.h"
#include "Transforms/Layout/Winograd.h"
#include "Transforms/Layout/ZeroPoints.h"
#include "Transforms/Simplify/Patterns.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_ASSIGNLAYOUTSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static void applyPatterns(Operation *op,
                          void (*populate)(RewritePatternSet &)) {
  RewritePatternSet patterns(op->getContext());
  populate(patterns);
  (void)applyPatternsGreedily(op, std::move(patterns));
}

/// Returns the ops of type `Op` outside kernels, inner ones first.
template <typename Op>
static SmallVector<Op> collectOps(GraphOp graph) {
  SmallVector<Op> ops;
  graph.walk([&](Op op) {
    if (!op->template getParentOfType<KernelOp>())
      ops.push_back(op);
  });
  return ops;
}

/// `rewrite` may replace the op of the contraction that it is given.
static void rewriteProducts(GraphOp graph,
                            function_ref<void(const Contraction &)> rewrite) {
  for (auto op : collectOps<linalg::GenericOp>(graph))
    if (std::optional<Contraction> product = Contraction::find(op))
      rewrite(*product);
}

static LogicalResult simplifyQuantizedProducts(ModuleOp module) {
  FailureOr<Calls> calls = Calls::analyze(module);
  if (failed(calls))
    return failure();
  ConstantArguments constants(*calls);
  for (GraphOp graph : module.getOps<GraphOp>()) {
    rewriteProducts(graph, sumInIntegers);
    rewriteProducts(graph, [&](const Contraction &product) {
      removeZeroPoints(product, constants);
    });
  }
  return success();
}

/// A convolution that reads through a pad tests each row of the image. If it
/// has few channels, the tests cost more than a padded copy.
static void storePadding(const Convolution &convolution,
                         ScratchBudget &budget) {
  constexpr int64_t kFewChannels = 16;
  auto pad = convolution.image->get().getDefiningOp<tensor::PadOp>();
  if (!pad || !isUniformPad(pad) || pad.getNofold())
    return;
  ArrayRef<int64_t> row =
      pad.getType().getShape().take_back(getPaddingRowRank(pad));
  if (!row.empty() && llvm::product_of(row) < kFewChannels &&
      budget.trySpend(estimateBytes(pad)))
    pad.setNofold(true);
}

/// Those that gain the most for their memory come first.
static void reshapeProducts(GraphOp graph, WinogradTiles tiles,
                            ScratchBudget &budget) {
  llvm::for_each(collectOps<linalg::GenericOp>(graph), adjustCacheInProduct);

  bool hasBatched = false;
  for (ForOp loop : collectOps<ForOp>(graph)) {
    if (std::optional<TripProducts> found = TripProducts::find(loop, budget)) {
      batchProducts(*found);
      hasBatched = true;
    }
  }
  if (hasBatched)
    applyPatterns(graph, populateTensorSimplifications);

  for (auto op : collectOps<linalg::GenericOp>(graph))
    if (std::optional<Convolution> convolution = Convolution::find(op))
      dropIdleTaps(*convolution);
  storeChannelsLast(graph, budget);
  for (auto op : collectOps<linalg::GenericOp>(graph)) {
    if (std::optional<WinogradChoice> choice =
            WinogradChoice::make(op, tiles, budget)) {
      applyWinograd(*choice);
    } else if (std::optional<Convolution> convolution = Convolution::find(op);
               convolution && !joinWindowRows(*convolution, budget)) {
      storePadding(*convolution, budget);
      storeFilterChannelsLast(*convolution, budget);
    }
  }
  rewriteProducts(graph, splitDepthIntoBlocks);
  rewriteProducts(graph, [&](const Contraction &product) {
    widenDataAhead(product, budget);
  });
}

static void splitSearches(GraphOp graph) {
  for (auto op : collectOps<linalg::GenericOp>(graph))
    if (std::optional<Search> search = Search::find(op))
      splitSearch(*search);
}

namespace {
struct AssignLayouts : exg::impl::AssignLayoutsPassBase<AssignLayouts> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(simplifyQuantizedProducts(module)))
      return signalPassFailure();
    // A GPU reads weights coalesced whichever way round they lie.
    bool isForCpu = !TargetDescription::of(module).isGpu;
    ScratchBudget budget(scratchBudget);
    for (GraphOp graph : module.getOps<GraphOp>()) {
      if (isForCpu)
        reshapeProducts(graph,
                        winograd ? WinogradTiles::Any : WinogradTiles::Local,
                        budget);
      else
        splitSearches(graph);
    }

    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls))
      return signalPassFailure();
    if (isForCpu)
      packWeights(module, *calls, budget);
    moveRearrangementsToCallers(*calls);

    // Readers that want the same panels share them.
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, module);
    tieWeights(module);

    // Every constant is folded before the packs that are left are expanded.
    applyPatterns(module, populateConstantMoveFolding);
    applyPatterns(module, populatePackExpansion);
  }
};
} // namespace
