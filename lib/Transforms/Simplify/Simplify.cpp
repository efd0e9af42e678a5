//===- Simplify.cpp - The Simplify phase ----------------------------------===//
//
// Brings expanded IR into the form that Lay out and Fuse expect. A round
// applies upstream's canonicalizations, less the unsound ones, together with
// the patterns of Patterns.h. It then prunes subgraphs, hoists from loops what
// costs no memory, and runs CSE. Tensor arithmetic is not hoisted, since its
// result would be live throughout the loop.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "Transforms/Simplify/Patterns.h"
#include "Transforms/Simplify/PruneSubgraphs.h"
#include "Transforms/SliceOrReshape.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

void exg::populateCanonicalizations(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  // Upstream miscompiles an scf.while that forwards one branch result twice,
  // and TOSA's rewrites do not all keep NaN.
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (name.getStringRef() != scf::WhileOp::getOperationName() &&
        name.getDialectNamespace() != "tosa")
      name.getCanonicalizationPatterns(patterns, context);
  // It also takes a generic that copies only a diagonal for the identity, and
  // would give a graph several blocks.
  llvm::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    return pattern->getDebugName().contains("EraseIdentityLinalgOp") ||
           pattern->getDebugName().contains("MultiBlockExecuteInliner");
  });
  correctSliceFolders(patterns);
}

/// Whether `op` can leave a loop without keeping another buffer alive in it.
static bool isFreeToHoist(Operation *op) {
  // A part of an open tensor is known to exist only if the loop has a trip.
  if (isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op) &&
      (isOpen(op->getOperand(0).getType()) ||
       isOpen(op->getResult(0).getType())))
    return false;
  return isPure(op) &&
         (llvm::none_of(op->getResultTypes(),
                        llvm::IsaPred<TensorType, BaseMemRefType>) ||
          isSliceOrReshape(op));
}

static void hoistInvariants(LoopLikeOpInterface loop) {
  if (!isLoop(loop))
    return;
  bool guardsTensors = holdsBarrier(loop);
  auto mayMove = [&](Operation *op, Region *) {
    return isFreeToHoist(op) &&
           !(guardsTensors &&
             llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>));
  };
  moveLoopInvariantCode(
      loop.getLoopRegions(),
      [&](Value value, Region *) { return loop.isDefinedOutsideOfLoop(value); },
      mayMove, [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
}

/// The layers of a model often make the same checks.
static void removeRepeatedChecks(Block *block) {
  DenseSet<Value> checked;
  for (RequireOp op : llvm::make_early_inc_range(block->getOps<RequireOp>()))
    if (!checked.insert(op.getCondition()).second && op->use_empty())
      op.erase();
}

namespace {
struct Simplify : exg::impl::SimplifyPassBase<Simplify> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet set(context);
    populateCanonicalizations(set);
    populateScalarization(set);
    populateTensorSimplifications(set);
    patterns = std::move(set);
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    IRRewriter rewriter(&getContext());
    // The second round sees what pruning, hoisting and CSE have exposed.
    for (int round = 0; round < 2; ++round) {
      // The IR is valid whether or not the rewrites have converged.
      (void)applyPatternsGreedily(
          module, patterns, GreedyRewriteConfig().setUseTopDownTraversal());
      if (failed(pruneSubgraphs(module)))
        return signalPassFailure();
      module.walk(hoistInvariants);
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, module);
    }
    module.walk(removeRepeatedChecks);
  }

  FrozenRewritePatternSet patterns;
};
} // namespace
