//===- Import.cpp - The Import phase --------------------------------------===//
//
// Import brings many dialects to the one form that later phases assume, and is
// the place where unsupported input is refused. Steps.h declares its steps. In
// order, they:
//
// 1. check the depth of regions, before anything recurses into them;
// 2. turn variables, functions, branches and loops into those of exg;
// 3. give stores to the carries and results whose sizes change, and carry
//    static shapes forward from the inputs;
// 4. lower the remaining TOSA ops, and make integers signless;
// 5. refuse the ops that are left over, and wrap the entry points whose
//    signature the ABI cannot pass;
// 6. inline the subgraphs whose shapes stay open, and give each entry point its
//    open dimensions as arguments;
// 7. make variables of the inputs and outputs that are state.
//
// Structure comes before shapes, so that those need rules only for exg's loops
// and branches, and so that upstream's folders do not see `scf`.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Entries.h"
#include "Conversion/Import/Steps.h"
#include "IR/Sizes.h"
#include "exg/Conversion/Passes.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::exg {
#define GEN_PASS_DEF_IMPORTPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static void removeWrappers(ModuleOp module) {
  ModuleOp inner = skipWrappers(module);
  if (inner == module)
    return;
  for (NamedAttribute attribute : inner->getDiscardableAttrs())
    module->setAttr(attribute.getName(), attribute.getValue());
  Operation &wrapper = module.getBody()->front();
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           inner.getBody()->getOperations());
  wrapper.erase();
}

/// Upstream's passes leave poison where no value is needed. Any value will do.
static LogicalResult importPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  if (!isStorableElement(getElementTypeOrSelf(op)))
    return failure();
  auto tensor = dyn_cast<TensorType>(op.getType());
  if (tensor && !tensor.hasStaticShape())
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      op, rewriter.getZeroAttr(op.getType()));
  return success();
}

/// Unlike the greedy driver this folds and erases nothing, not even a loop
/// without effects, which may yet be found to be endless.
static void importControlFlow(ModuleOp module) {
  RewritePatternSet set(module.getContext());
  populateAffineToStdConversionPatterns(set);
  populateScfImport(set);
  populateTosaControlFlowImport(set);
  populateNegativePadImport(set);
  set.add(importPoison);
  FrozenRewritePatternSet patterns(std::move(set));
  // An op may first become another op of scf.
  struct : RewriterBase::Listener {
    void notifyOperationInserted(Operation *, OpBuilder::InsertPoint) final {
      changed = true;
    }
    bool changed = true;
  } listener;
  while (std::exchange(listener.changed, false))
    walkAndApplyPatterns(module, patterns, &listener);
}

static LogicalResult removeUnusedSymbols(ModuleOp module) {
  PassManager manager(module.getContext());
  manager.addPass(createSymbolDCEPass());
  return manager.run(module);
}

namespace {
struct Import : exg::impl::ImportPassBase<Import> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createExpandSequencesPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkRegionDepth(module)))
      return signalPassFailure();
    removeWrappers(module);
    removeQuantization(module);
    if (failed(importStructure()) ||
        failed(visitEntries(module, shapes, fixShapes)))
      return signalPassFailure();
    inlineCarriedCalls(module);
    storeChangingShapes(module, [&](ModuleOp copy) { return importOps(copy); });
    if (failed(importOps(module)))
      signalPassFailure();
  }

  LogicalResult importOps(ModuleOp module) {
    if (failed(propagateShapes(module)) ||
        failed(removeUnusedSymbols(module)) || failed(checkTypes(module)) ||
        failed(importTosaOperators(module)))
      return failure();
    removeSignedness(module);
    return failure(failed(checkOps(module)) ||
                   failed(checkIndexingMaps(module)) ||
                   failed(adaptEntriesToArrays(module)) ||
                   failed(inlineOpenCalls(module)) ||
                   failed(visitEntries(module, bounds, addOpenDims)) ||
                   failed(visitEntries(module, state, importState)));
  }

  LogicalResult importStructure() {
    ModuleOp module = getOperation();
    // Variables come first: TOSA refers to them in a way that symbol DCE
    // misses.
    if (failed(importVariables(module)) || failed(selectEntries()) ||
        failed(removeUnusedSymbols(module)) ||
        failed(importFunctions(module)) || failed(checkCalls(module)))
      return failure();
    importControlFlow(module);
    return success();
  }

  LogicalResult selectEntries() {
    DenseSet<Operation *> selected;
    for (StringRef name : entries) {
      FailureOr<FunctionOpInterface> entry = findEntry(getOperation(), name);
      if (failed(entry))
        return failure();
      selected.insert(*entry);
    }
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (!selected.empty() && !selected.contains(function))
        function.setPrivate();
    return success();
  }

  /// Calls `visit` with each entry point, and with `given` for the first.
  LogicalResult visitEntries(
      ModuleOp module, ArrayRef<std::string> given,
      function_ref<LogicalResult(GraphOp, ArrayRef<std::string>)> visit) {
    FailureOr<FunctionOpInterface> first = FunctionOpInterface();
    if (!given.empty())
      first = findEntry(module, entries.empty() ? "" : entries[0]);
    // Any other kind of function is reported later.
    return success(succeeded(first) &&
                   llvm::all_of(module.getOps<GraphOp>(), [&](GraphOp graph) {
                     return !graph.isPublic() || graph.isExternal() ||
                            succeeded(
                                visit(graph, graph == first->getOperation()
                                                 ? given
                                                 : ArrayRef<std::string>()));
                   }));
  }
};
} // namespace
