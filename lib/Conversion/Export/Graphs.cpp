//===- Graphs.cpp - Graphs as functions -----------------------------------===//

#include "Analysis/Plan/Arenas.h"
#include "Conversion/Export/Steps.h"
#include "IR/OpenDims.h"
#include "Transforms/Plan/LowerArenas.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::exg;

static DictionaryAttr withoutExg(MLIRContext *context,
                                 ArrayRef<NamedAttribute> attributes) {
  return DictionaryAttr::get(
      context, llvm::filter_to_vector(attributes, [](NamedAttribute attribute) {
        return !isa_and_present<ExgDialect>(attribute.getNameDialect());
      }));
}

static func::FuncOp replaceByFunction(GraphOp graph) {
  IRRewriter rewriter(graph);
  MLIRContext *context = graph.getContext();
  auto function = func::FuncOp::create(
      rewriter, graph.getLoc(), graph.getName(), graph.getFunctionType());
  function.setVisibility(graph.getVisibility());
  function.setNoInline(graph.getNoInline());
  function->setDiscardableAttrs(
      withoutExg(context, graph->getDiscardableAttrDictionary().getValue()));
  function.getBody().takeBody(graph.getBodyRegion());
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes())) {
    function.setArgAttrs(
        position, withoutExg(context, function_interface_impl::getArgAttrs(
                                          graph, position)));
    // Upstream's bufferization would write to any argument.
    if (graph.isPublic() && isa<TensorType>(type))
      function.setArgAttr(
          position, bufferization::BufferizationDialect::kWritableAttrName,
          rewriter.getBoolAttr(
              graph.getArgAttr(position, ExgDialect::kDonatedAttrName) !=
              nullptr));
  }
  for (unsigned position : llvm::seq(graph.getNumResults()))
    function.setResultAttrs(
        position, withoutExg(context, function_interface_impl::getResultAttrs(
                                          graph, position)));
  graph.erase();
  return function;
}

/// Whether each of `calls` passes just the memory that `callee` needs.
static bool isGivenItsFrame(GraphOp callee, ArrayRef<CallOp> calls) {
  SmallVector<ArenaOp> arenas = getArenas(callee);
  return callee.isPrivate() && arenas.size() == 1 &&
         llvm::all_of(calls, [&](CallOp call) {
           return call.getFrame() &&
                  call.getFrame().getType() == getFrameType(arenas.front());
         });
}

void exg::exportGraphs(ModuleOp module) {
  for (GraphOp entry : module.getOps<GraphOp>()) {
    if (GraphOp sizes = getSizesGraph(entry)) {
      OpBuilder builder = OpBuilder::atBlockBegin(entry.getBody());
      CallOp::create(builder, entry.getLoc(), sizes.getResultTypes(),
                     sizes.getName(), ValueRange(getOpenDims(entry)));
    }
  }

  llvm::StringMap<SmallVector<CallOp>> callsOf;
  module.walk([&](CallOp call) { callsOf[call.getCallee()].push_back(call); });
  for (GraphOp graph : llvm::make_early_inc_range(module.getOps<GraphOp>())) {
    ArrayRef<CallOp> calls = callsOf[graph.getName()];
    bool takesFrame = isGivenItsFrame(graph, calls);
    func::FuncOp function = replaceByFunction(graph);
    lowerArenas(function, takesFrame);
    for (CallOp call : calls)
      IRRewriter(call).replaceOpWithNewOp<func::CallOp>(
          call, function,
          call->getOperands().take_front(function.getNumArguments()));
  }
  module.walk([](ReturnOp op) {
    IRRewriter(op).replaceOpWithNewOp<func::ReturnOp>(op, op.getValues());
  });
}
