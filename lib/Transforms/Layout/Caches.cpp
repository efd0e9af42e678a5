//===- Caches.cpp - Products that read a variable that grows --------------===//

#include "Transforms/Layout/Caches.h"

#include "Analysis/Appends.h"
#include "Analysis/Contraction.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the tensor that `tensor` is a view or an update of, or null.
static Value findSource(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (OpOperand *updated = getUpdatedOperand(op))
    return updated->get();
  // A batch scatters its new rows.
  if (auto loop = dyn_cast_if_present<ForOp>(op))
    return loop.getInits()[cast<OpResult>(tensor).getResultNumber()];
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op)
             ? op->getOperand(0)
             : nullptr;
}

bool exg::isCache(Value tensor) {
  if (!isOpen(tensor.getType()))
    return false;
  while (Value source = findSource(tensor))
    tensor = source;
  return tensor.getDefiningOp<ReadOp>() != nullptr;
}

/// Whether `tensor` is a cache whose rows are each scaled, or kept or replaced.
static bool isAdjustedCache(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || !exg::isElementwise(op) || !tensor.hasOneUse())
    return false;
  auto tensors =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *input) {
        return op.getRank(input) != 0 && op.getShape(input).back() != 1;
      });
  auto steps = op.getBody()->without_terminator();
  return tensors.size() == 1 && isCache(tensors.front()->get()) &&
         llvm::hasSingleElement(steps) &&
         isa<arith::MulFOp, arith::SelectOp>(*steps.begin());
}

void exg::adjustCacheInProduct(linalg::GenericOp op) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!isAdjustedCache(input->get()) || !Contraction::find(op) ||
        !linalg::areElementwiseOpsFusable(input))
      continue;
    IRRewriter rewriter(op);
    auto fusion = linalg::fuseElementwiseOps(rewriter, input);
    if (succeeded(fusion))
      return rewriter.replaceOp(op, fusion->replacements.at(op.getResult(0)));
  }
}
