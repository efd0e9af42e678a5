//===- PrintDependences.cpp - Printing the dependence analysis ------------===//
//
// Turns the names in the options into values (ValueNames.h), and prints what
// `Dependences` answers about them.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Subgraphs/ValueNames.h"
#include "exg/Analysis/Dependences.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_PRINTDEPENDENCESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct PrintDependences
    : exg::impl::PrintDependencesPassBase<PrintDependences> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    FailureOr<GraphOp> graph = ValueNames::findGraph(getOperation(), graphName);
    if (failed(graph))
      return signalPassFailure();
    ValueNames names(*graph);
    FailureOr<SmallVector<Value>> earlier = names.find(from),
                                  later = names.find(to);
    if (failed(earlier) || failed(later))
      return signalPassFailure();
    print(Dependences(*graph), names, *earlier, *later);
  }

  void print(const Dependences &dependences, ValueNames &names,
             ValueRange earlier, ValueRange later) {
    raw_ostream &os = llvm::outs();
    // As comments, the lines leave the output valid IR.
    auto printLine = [&](StringRef label, ArrayRef<Value> values,
                         StringRef separator = ", ") {
      os << "// " << label << ": " << (values.empty() ? "none" : "");
      llvm::interleave(
          values, os, [&](Value value) { os << names.getName(value); },
          separator);
      os << '\n';
    };
    if (!earlier.empty() && !later.empty()) {
      os << "// depends: "
         << (dependences.dependsOn(later.front(), earlier.front()) ? "yes"
                                                                   : "no")
         << '\n';
      printLine("shortest chain",
                dependences.findShortestChain(earlier.front(), later.front()),
                " -> ");
      Dependences::Chains chains(dependences, earlier.front(), later.front());
      for (unsigned count = 0; count < maxChains && chains.advance(); ++count)
        printLine("chain", chains.get(), " -> ");
      printLine("between", dependences.getValuesBetween(earlier, later));
    }
    if (!later.empty())
      printLine("inputs", dependences.getInputsOf(later));
    if (!earlier.empty())
      printLine("outputs", dependences.getOutputsOf(earlier));
  }
};
} // namespace
