//===- CallShapes.cpp - Carrying static shapes across calls ---------------===//
//
// A worklist of graphs runs to a fixed point. Each visit refines the shapes
// inside one graph (Shapes.cpp). A call whose arguments have become static gets
// a clone of its callee for those types, and a result that has become static
// sends the callers back to the list:
//
//   call @f(%x) : tensor<?xf32>    =>    call @f_0(%x) : tensor<8xf32>
//
// If shapes are still dynamic then, small integer constants are passed across
// calls too, since a size may be computed from one. There must be no recursion.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Conversion/Import/Steps.h"
#include "IR/Limits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class CallRefiner {
public:
  CallRefiner(ModuleOp module, const FrozenRewritePatternSet &patterns)
      : module(module), patterns(patterns), symbols(module),
        rewriter(module.getContext()),
        pending(llvm::from_range, module.getOps<GraphOp>()) {}

  LogicalResult run();

private:
  LogicalResult visit(GraphOp graph);
  /// Makes `call` one of a graph that takes the types of its arguments, and has
  /// `sizes` for those where that is no unit.
  LogicalResult specialize(CallOp call, ArrayRef<Attribute> sizes = {});
  /// Hands constants across the calls of graphs that are still dynamic.
  LogicalResult passSizes();
  LogicalResult passSizes(CallOp call, bool toCallee);
  GraphOp getCallee(CallOp call) const {
    return symbols.lookup<GraphOp>(call.getCalleeAttr().getAttr());
  }

  ModuleOp module;
  const FrozenRewritePatternSet &patterns;
  SymbolTable symbols;
  IRRewriter rewriter;
  /// The graphs in which more may be known, or a cast be dead; last first.
  SetVector<GraphOp> pending;
  DenseMap<Operation *, SetVector<GraphOp>> callers;
  /// The clone of a graph for some argument types and sizes.
  DenseMap<std::tuple<Attribute, Type, Attribute>, StringAttr> clones;
  /// The graphs that have a clone.
  DenseSet<Attribute> cloned;
  int64_t specializedOps = 0;
};
} // namespace

static bool hasDynamicValues(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return WalkResult(
            success(llvm::none_of(op->getResultTypes(), isDynamic)));
      })
      .wasInterrupted();
}

/// Returns the value of a constant that could be a size or a shape, or null.
static TypedAttr findSize(Value value) {
  TypedAttr constant;
  auto tensor = dyn_cast<TensorType>(value.getType());
  if (getElementTypeOrSelf(value).isIntOrIndex() &&
      (!tensor ||
       (tensor.hasStaticShape() && tensor.getNumElements() <= kMaxRank)))
    matchPattern(value, m_Constant(&constant));
  return constant;
}

static void replaceByConstant(RewriterBase &rewriter, Value value,
                              Attribute constant) {
  rewriter.setInsertionPointAfterValue(value);
  rewriter.replaceAllUsesWith(
      value, arith::ConstantOp::create(rewriter, value.getLoc(),
                                       cast<TypedAttr>(constant)));
}

LogicalResult CallRefiner::specialize(CallOp call, ArrayRef<Attribute> sizes) {
  Type signature = rewriter.getTupleType(call.getArguments().getTypes());
  StringAttr &name =
      clones[{call.getCalleeAttr(), signature, rewriter.getArrayAttr(sizes)}];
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
    for (auto [argument, size] : llvm::zip(clone.getArguments(), sizes))
      if (!isa<UnitAttr>(size))
        replaceByConstant(rewriter, argument, size);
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

LogicalResult CallRefiner::passSizes(CallOp call, bool toCallee) {
  auto caller = call->getParentOfType<GraphOp>();
  GraphOp callee = getCallee(call);
  if (callee.isExternal())
    return success();
  for (auto [result, returned] :
       llvm::zip_equal(call.getResults(),
                       callee.getBody()->getTerminator()->getOperands())) {
    if (TypedAttr size = findSize(returned); size && !result.use_empty()) {
      replaceByConstant(rewriter, result, size);
      pending.insert(caller);
    }
  }

  SmallVector<Attribute> sizes;
  for (auto [value, argument] :
       llvm::zip_equal(call.getArguments(), callee.getArguments())) {
    Attribute size = argument.use_empty() ? nullptr : findSize(value);
    sizes.push_back(size ? size : rewriter.getUnitAttr());
  }
  if (!toCallee || llvm::all_of(sizes, llvm::IsaPred<UnitAttr>))
    return success();
  pending.insert(caller);
  return specialize(call, sizes);
}

LogicalResult CallRefiner::passSizes() {
  FailureOr<Calls> calls = Calls::analyze(module);
  if (failed(calls))
    return failure();
  // The graphs that have dynamic values, or call one that has.
  DenseSet<Operation *> dynamic;
  for (GraphOp graph : calls->getCalleesFirst())
    if (dynamic.contains(graph) || hasDynamicValues(graph)) {
      dynamic.insert(graph);
      for (CallOp call : calls->getCallsOf(graph))
        dynamic.insert(call->getParentOfType<GraphOp>());
    }

  // The originals of clones stay dynamic, but nothing calls them.
  SetVector<GraphOp> reached;
  for (GraphOp graph : calls->getCalleesFirst())
    if (graph.isPublic() && dynamic.contains(graph))
      reached.insert(graph);
  for (size_t next = 0; next < reached.size(); ++next) {
    WalkResult walk = GraphOp(reached[next]).walk([&](CallOp call) {
      LogicalResult result = passSizes(call, dynamic.contains(getCallee(call)));
      if (dynamic.contains(getCallee(call)))
        reached.insert(getCallee(call));
      return WalkResult(result);
    });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}

LogicalResult CallRefiner::run() {
  // Constants come second, since they would make many clones that no shape
  // needs.
  while (!pending.empty()) {
    GraphOp graph = pending.pop_back_val();
    if ((!graph.isExternal() && failed(visit(graph))) ||
        (pending.empty() && failed(passSizes())))
      return failure();
  }
  return success();
}

LogicalResult exg::propagateShapes(ModuleOp module) {
  if (!hasDynamicValues(module))
    return success();
  RewritePatternSet patterns(module.getContext());
  populateShapeRefinement(patterns);
  return CallRefiner(module, std::move(patterns)).run();
}
