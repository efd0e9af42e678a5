//===- Registration.cpp - Attaching the sequences to the ops --------------===//
//
// They are external models so that the dialect need not know linalg.
//
//===----------------------------------------------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult checkTypes(Operation *op) {
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    auto type = dyn_cast<ShapedType>(value.getType());
    if (type && !type.hasStaticShape())
      return op->emitOpError()
             << "cannot be expanded with the dynamic shape " << type;
    if (type && !hasByteSize(type))
      return op->emitOpError()
             << "cannot be expanded, since no buffer can hold " << type;
  }
  return success();
}

namespace {
template <typename Op>
struct SequenceModel
    : SequenceOpInterface::ExternalModel<SequenceModel<Op>, Op> {
  FailureOr<SmallVector<Value>> expand(Operation *op,
                                       RewriterBase &rewriter) const {
    if (!isa<SequenceOp>(op) && failed(checkTypes(op)))
      return failure();
    return exg::expand(cast<Op>(op), rewriter);
  }
};
} // namespace

template <typename... Ops>
static void attachModels(MLIRContext *context, ExgDialect *) {
  (Ops::template attachInterface<SequenceModel<Ops>>(*context), ...);
}

void exg::registerSequenceExpansions(DialectRegistry &registry) {
  registry.addExtension(
      attachModels<AttentionOp, BroadcastOp, CastOp, ConcatOp, ConvOp,
                   ElementwiseOp, GatherOp, GeluOp, GruOp, LayerNormOp,
                   LogSoftmaxOp, LstmOp, MatmulOp, PadOp, PoolOp, ReduceOp,
                   ReshapeOp, RmsNormOp, ScanOp, ScatterOp, SequenceOp, SliceOp,
                   SoftmaxOp, TransposeOp>);
}
