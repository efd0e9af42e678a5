//===- ExtractGraph.cpp - A part of a graph as a graph of its own ---------===//
//
// A search goes backward from the results, and stops at the given arguments and
// at values from outside the block, except that it takes constants along. The
// ops that it finds are cloned into a new graph; the original stays as it is.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Fingerprint.h"
#include "Transforms/Subgraphs/Repeats.h"
#include "Transforms/Subgraphs/ValueNames.h"
#include "exg/Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {
#define GEN_PASS_DEF_EXTRACTGRAPHPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The ops of one block that some of its values need.
struct Cut {
  Cut(ValueRange from, ValueRange to);

  /// `from`, and then the other values that the cut does not compute.
  SetVector<Value> inputs;
  /// In an order in which they can run.
  SmallVector<Operation *> ops;
};
} // namespace

Cut::Cut(ValueRange from, ValueRange to) : inputs(from.begin(), from.end()) {
  Block *block = to.front().getParentBlock();
  // An op with regions is taken whole, so all that it uses is needed.
  SetVector<Value> needed(to.begin(), to.end());
  SetVector<Operation *> found;
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *op = needed[next].getDefiningOp();
    if (inputs.contains(needed[next]) || !op ||
        (op->getBlock() != block && !isSource(op)))
      inputs.insert(needed[next]);
    else if (found.insert(op))
      for (OpOperand *use : getOuterUses(op))
        needed.insert(use->get());
  }
  for (Operation *op : found)
    if (op->getBlock() != block)
      ops.push_back(op);
  for (Operation &op : *block)
    if (found.contains(&op))
      ops.push_back(&op);
}

static void buildGraph(GraphOp original, StringRef name, const Cut &cut,
                       ValueRange results) {
  OpBuilder builder(original.getContext());
  builder.setInsertionPointAfter(original);
  Location loc = original.getLoc();
  auto graph =
      GraphOp::create(builder, loc, name, builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(graph.addEntryBlock());
  IRMapping mapping;
  for (Value input : cut.inputs)
    mapping.map(input,
                graph.getBody()->addArgument(input.getType(), input.getLoc()));
  for (Operation *op : cut.ops) {
    builder.clone(*op, mapping);
    // An op may be needed for one result while another is given.
    for (Value result : op->getResults())
      if (cut.inputs.contains(result))
        mapping.map(result,
                    graph.getBody()->getArgument(
                        llvm::find(cut.inputs, result) - cut.inputs.begin()));
  }
  ReturnOp::create(builder, loc, llvm::map_to_vector(results, [&](Value value) {
                     return mapping.lookup(value);
                   }));
  graph.updateTypeFromBody();
}

namespace {
struct ExtractGraph : exg::impl::ExtractGraphPassBase<ExtractGraph> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(extract()))
      signalPassFailure();
  }

  LogicalResult extract() {
    FailureOr<GraphOp> graph = ValueNames::findGraph(getOperation(), graphName);
    if (failed(graph))
      return failure();
    if (getOperation().lookupSymbol(newName))
      return emitError(graph->getLoc())
             << "'" << newName << "' exists already; give the option 'name'";
    ValueNames names(*graph);
    FailureOr<SmallVector<Value>> arguments = names.find(from),
                                  results = names.find(to);
    if (failed(arguments) || failed(results))
      return failure();
    if (results->empty() ||
        !llvm::all_equal(llvm::map_range(
            *results, [](Value value) { return value.getParentBlock(); })))
      return emitError(
          graph->getLoc(),
          "the option 'to' must name one or more values of one block");
    buildGraph(*graph, newName, Cut(*arguments, *results), *results);
    return success();
  }
};
} // namespace
