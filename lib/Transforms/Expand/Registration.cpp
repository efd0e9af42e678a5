//===- Registration.cpp - Attaching the sequences to the ops --------------===//
//
// They are external models so that the dialect need not know linalg.
//
//===----------------------------------------------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "exg/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult exg::checkExpandable(Operation *op) {
  // Its region is moved out as it is.
  if (isa<SequenceOp>(op))
    return success();
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    auto type = dyn_cast<ShapedType>(value.getType());

    if (type && !canHaveByteSize(type))
      return op->emitOpError()
             << "cannot be expanded, since no buffer can hold " << type;
  }
  return success();
}

void exg::registerSequenceExpansions(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, ExgDialect *) {
    attachArithmeticSequences(context);
    attachComparatorSequences(context);
    attachContractionSequences(context);
    attachFourierSequences(context);
    attachIndexingSequences(context);
    attachLayerSequences(context);
    attachMatrixSequences(context);
    attachQuantizationSequences(context);
    attachRandomSequences(context);
    attachRecurrentSequences(context);
    attachResizeSequences(context);
    attachSelectionSequences(context);
    attachShapeSequences(context);
    attachSliceSequences(context);
    attachSortingSequences(context);
    attachStructureSequences(context);
    attachWindowSequences(context);
  });
}
