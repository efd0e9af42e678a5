//===- Seals.cpp - Telling the right storage from any other ---------------===//

#include "CodeGen/Lowering/Seals.h"

#include "Analysis/VariableWrites.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr StringLiteral kMark = "breaks_seal";

void exg::markSealBreakers(ModuleOp module, const Calls &calls) {
  VariableWrites writes(module, calls);
  auto unit = UnitAttr::get(module.getContext());
  for (Operation *op : writes.getWriters())
    op->setDiscardableAttr(kMark, unit);
  for (GraphOp graph : calls.getCalleesFirst())
    if (graph.isPublic() && !writes.getWrittenBy(graph).empty())
      graph->setDiscardableAttr(kMark, unit);
}

bool exg::breaksSeal(Operation *op) {
  return op->getDiscardableAttr(kMark) != nullptr;
}

bool exg::takeSealMark(Operation *op) {
  return op->removeDiscardableAttr(kMark) != nullptr;
}
