//===- CallShapes.cpp - Carrying static shapes across calls ---------------===//

#include "Conversion/Import/Steps.h"
#include "IR/Limits.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CallRefiner {
public:
  CallRefiner(ModuleOp module, const FrozenRewritePatternSet &patterns)
      : patterns(patterns), symbols(module), rewriter(module.getContext()),
        pending(llvm::from_range, module.getOps<GraphOp>()) {}

  LogicalResult run();

private:
  LogicalResult visit(GraphOp graph);
  /// Makes `call` one of a graph that takes the types of its arguments.
  LogicalResult specialize(CallOp call);
  GraphOp getCallee(CallOp call) const {
    return symbols.lookup<GraphOp>(call.getCalleeAttr().getAttr());
  }

  const FrozenRewritePatternSet &patterns;
  SymbolTable symbols;
  IRRewriter rewriter;
  /// The graphs in which more may be known, or a cast be dead; last first.
  SetVector<GraphOp> pending;
  DenseMap<Operation *, SetVector<GraphOp>> callers;
  /// The clone of a graph for some argument types.
  DenseMap<std::pair<Attribute, Type>, StringAttr> clones;
  /// The graphs that have a clone.
  DenseSet<Attribute> cloned;
  int64_t specializedOps = 0;
};
} // namespace

LogicalResult CallRefiner::specialize(CallOp call) {
  Type signature = rewriter.getTupleType(call.getArguments().getTypes());
  StringAttr &name = clones[{call.getCalleeAttr(), signature}];
  if (!name) {
    if (!cloned.insert(call.getCalleeAttr()).second)
      getCallee(call).walk([&](Operation *) { ++specializedOps; });
    if (specializedOps > kMaxSpecializedOps)
      return emitError(call.getLoc())
             << "a copy of each function for each set of shapes that it is "
                "called with takes more than "
             << kMaxSpecializedOps << " ops; pad the tensors to fewer shapes";
    GraphOp clone = getCallee(call).clone();
    clone.setPrivate();
    name = symbols.insert(clone);
    for (auto [argument, value] :
         llvm::zip_equal(clone.getArguments(), call.getArguments()))
      refine(rewriter, argument, value.getType());
    clone.updateTypeFromBody();
    pending.insert(clone);
  }
  call.setCallee(name);
  return success();
}

LogicalResult CallRefiner::visit(GraphOp graph) {
  (void)applyPatternsGreedily(
      graph, patterns,
      GreedyRewriteConfig().setUseTopDownTraversal().enableFolding(false));
  if (skipCasts(graph.getBody()->getTerminator())) {
    graph.updateTypeFromBody();
    pending.insert_range(callers[graph]);
    pending.insert(graph);
  }
  WalkResult walk = graph.walk([&](CallOp call) {
    if (!getCallee(call).isExternal() && skipCasts(call)) {
      pending.insert(graph);
      if (failed(specialize(call)))
        return WalkResult::interrupt();
    }
    GraphOp callee = getCallee(call);
    callers[callee].insert(graph);
    for (auto [result, type] :
         llvm::zip_equal(call.getResults(), callee.getResultTypes()))
      if (refine(rewriter, result, type))
        pending.insert(graph);
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult CallRefiner::run() {
  while (!pending.empty())
    if (GraphOp graph = pending.pop_back_val();
        !graph.isExternal() && failed(visit(graph)))
      return failure();
  return success();
}

static bool hasDynamicValues(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return WalkResult(
            success(llvm::none_of(op->getResultTypes(), isDynamic)));
      })
      .wasInterrupted();
}

LogicalResult exg::propagateShapes(ModuleOp module) {
  if (!hasDynamicValues(module))
    return success();
  RewritePatternSet patterns(module.getContext());
  populateShapeRefinement(patterns);
  return CallRefiner(module, std::move(patterns)).run();
}
