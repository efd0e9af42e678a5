//===- ValueNames.cpp - Naming values in pass options ---------------------===//

#include "Transforms/Subgraphs/ValueNames.h"

using namespace mlir;
using namespace mlir::exg;

FailureOr<GraphOp> ValueNames::findGraph(ModuleOp module, StringRef name) {
  if (auto graph = module.lookupSymbol<GraphOp>(name);
      graph && !graph.isExternal())
    return graph;
  return emitError(module.getLoc())
         << "the module has no 'exg.graph' called '" << name
         << "'; run exg-import first, or give the option 'graph'";
}

ValueNames::ValueNames(GraphOp graph)
    : graph(graph), state(graph, OpPrintingFlags().assumeVerified()) {
  auto add = [&](Value value) {
    values[getPrintedName(value)].push_back(value);
    if (isa<NameLoc>(value.getLoc()))
      values[getName(value)].push_back(value);
  };
  graph.walk<WalkOrder::PreOrder>([&](Operation *op) {
    llvm::for_each(op->getResults(), add);
    if (!isa<GraphOp, RegionBranchOpInterface>(op))
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      llvm::for_each(region.getArguments(), add);
    return WalkResult::advance();
  });
}

std::string ValueNames::getPrintedName(Value value) {
  std::string name;
  llvm::raw_string_ostream os(name);
  value.printAsOperand(os, state);
  return name;
}

std::string ValueNames::getName(Value value) {
  auto location = dyn_cast<NameLoc>(value.getLoc());
  if (!location)
    return getPrintedName(value);
  std::string name = location.getName().str();
  if (auto result = dyn_cast<OpResult>(value);
      result && result.getResultNumber() != 0)
    name += "#" + std::to_string(result.getResultNumber());
  return name;
}

FailureOr<SmallVector<Value>>
ValueNames::find(ArrayRef<std::string> names) const {
  SmallVector<Value> found;
  for (const std::string &name : names) {
    SmallVector<Value, 1> matches = values.lookup(name);
    if (matches.size() != 1)
      return emitError(graph->getLoc())
             << "expected one value called '" << name << "', but the graph has "
             << matches.size()
             << "; use the name that exg-opt prints, or give the op a location "
                "such as loc(\"name\")";
    found.push_back(matches.front());
  }
  return found;
}
