//===- Import.cpp - The Import phase --------------------------------------===//

#include "Analysis/Calls.h"
#include "Conversion/Import/Entries.h"
#include "Conversion/Import/Steps.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_IMPORTPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static LogicalResult importControlFlow(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateScfImport(patterns);
  populateTosaControlFlowImport(patterns);
  // Nothing is folded before the structure is ours.
  return applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig()
          .enableFolding(false)
          .enableConstantCSE(false)
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

namespace {
struct Import : exg::impl::ImportPassBase<Import> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(importStructure()) || failed(resolveShapes()) ||
        failed(checkTypes(module)) || failed(importTosaOperators(module)))
      return signalPassFailure();
    removeSignedness(module);
    if (failed(checkOps(module)))
      return signalPassFailure();
    boxEntryScalars(module);
  }

  LogicalResult importStructure() {
    ModuleOp module = getOperation();
    // Variables come first: TOSA refers to them in a way that symbol DCE
    // misses.
    return failure(
        failed(importVariables(module)) || failed(selectEntry()) ||
        failed(removeUnusedSymbols()) || failed(importFunctions(module)) ||
        failed(Calls::analyze(module)) || failed(importControlFlow(module)));
  }

  LogicalResult selectEntry() {
    if (entry.empty())
      return success();
    FailureOr<FunctionOpInterface> selected = findEntry(getOperation(), entry);
    if (failed(selected))
      return failure();
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (function != *selected)
        function.setPrivate();
    return success();
  }

  LogicalResult resolveShapes() {
    if (!shapes.empty()) {
      FailureOr<FunctionOpInterface> selected =
          findEntry(getOperation(), entry);
      if (failed(selected) ||
          failed(fixShapes(cast<GraphOp>(selected->getOperation()), shapes)))
        return failure();
    }
    propagateShapes(getOperation());
    return removeUnusedSymbols();
  }

  LogicalResult removeUnusedSymbols() {
    OpPassManager pipeline(ModuleOp::getOperationName());
    pipeline.addPass(createSymbolDCEPass());
    return runPipeline(pipeline, getOperation());
  }
};
} // namespace
