//===- ExpandSequences.cpp - The Expand phase -----------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_EXPANDSEQUENCESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct ExpandSequences : exg::impl::ExpandSequencesPassBase<ExpandSequences> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateIndexingExpansions(patterns);
    populateUpstreamExpansions(patterns);
    if (succeeded(applyPatternsGreedily(getOperation(), std::move(patterns))))
      return;
    emitError(getOperation().getLoc(), "the expansion of an op does not end");
    signalPassFailure();
  }
};
} // namespace
