//===- KeepInRegisters.cpp - Small loops without memory -------------------===//
//
// A kernel on a handful of elements spends its time on the call, and on waiting
// for the stores of the kernel before. Within loops, this pass turns such ops
// into straight code on scalars and vectors (Packs.h), which LLVM gives
// registers:
//
//   for carry (%x : tensor<4xf32>) {          for carry (%v : vector<4xf32>) {
//     %y = generic { %x * 2 }           =>      %w = arith.mulf %v, %two
//     yield %y                                  yield %w
//   }                                         }
//
// ShortLoops.h first makes run-time places constant. Choice.h then decides, and
// Unrolling.h rewrites.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Registers/ShortLoops.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_KEEPINREGISTERSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct KeepInRegisters : exg::impl::KeepInRegistersPassBase<KeepInRegisters> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createSimplifyPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    TargetDescription target = TargetDescription::of(getOperation());
    RegisterLimits limits(target, limit);
    Packing packing(target);
    auto unrollLoops = [&](Region &body, bool isRepeated) {
      return unrollShortLoops(body, isRepeated, packing, limits);
    };
    auto unrollOps = [&](Region &body, bool isRepeated) {
      RegisterChoice choice =
          RegisterChoice::make(body, isRepeated, packing, limits);
      choice.apply(packing);
      return !choice.isEmpty();
    };
    if (limits.steps != 0 && (failed(rewriteGraphs(unrollLoops)) ||
                              failed(rewriteGraphs(unrollOps))))
      signalPassFailure();
  }

  /// `rewrite` returns whether it changed a graph.
  LogicalResult
  rewriteGraphs(function_ref<bool(Region &, bool isRepeated)> rewrite) {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls))
      return failure();
    DenseSet<Operation *> repeated = calls->findRepeatedGraphs();
    bool changed = false;
    for (GraphOp graph : getOperation().getOps<GraphOp>())
      changed |= rewrite(graph.getBodyRegion(), repeated.contains(graph));
    return changed ? cleanUp() : success();
  }

  LogicalResult cleanUp() {
    // Simplify looks at a whole loop again after each change in it, so the bulk
    // is folded first.
    ModuleOp module = getOperation();
    eraseDeadOps(module);
    (void)applyPatternsGreedily(module, FrozenRewritePatternSet(),
                                GreedyRewriteConfig().setUseTopDownTraversal());
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, module);
    OpPassManager simplify(ModuleOp::getOperationName());
    simplify.addPass(createSimplifyPass());
    return runPipeline(simplify, module);
  }
};
} // namespace
