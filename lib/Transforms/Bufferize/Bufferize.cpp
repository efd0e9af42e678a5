//===- Bufferize.cpp - The Bufferize phase --------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/Bufferize/Coalesce.h"
#include "Transforms/Bufferize/Rewrite.h"
#include "Transforms/DeadOps.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Reports why `op` cannot be bufferized, if it cannot.
static LogicalResult checkOp(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  llvm::append_range(types, op->getOperandTypes());
  if (auto graph = dyn_cast<GraphOp>(op))
    llvm::append_range(types, graph.getArgumentTypes());
  llvm::erase_if(types, [](Type type) { return !isa<TensorType>(type); });
  for (Type type : types)
    if (!hasByteSize(cast<ShapedType>(type)))
      return op->emitOpError()
             << "has " << type << ", which has no static size in bytes";

  if (isa<GatherOp, ScatterOp>(op))
    return op->emitOpError(
        "has no buffer form; run exg-expand-sequences first");
  if (isa_and_present<ExgDialect>(op->getDialect()))
    return success();
  if (isa<RegionBranchOpInterface>(op) &&
      !isa<DestinationStyleOpInterface>(op->getParentOp()) &&
      op->walk([](Operation *nested) {
          return WalkResult(
              success(!bufferization::hasTensorSemantics(nested)));
        }).wasInterrupted())
    return op->emitOpError("is not exg control flow; run exg-import first");
  if (!types.empty() && !op->hasTrait<OpTrait::IsTerminator>() &&
      (!isa<bufferization::BufferizableOpInterface>(op) ||
       isa<bufferization::ToTensorOp, bufferization::ToBufferOp>(op)))
    return op->emitOpError(
        "cannot be bufferized: it lacks a usable BufferizableOpInterface");
  return success();
}

static LogicalResult checkGraph(GraphOp graph) {
  WalkResult walk = graph.walk<WalkOrder::PreOrder>([](Operation *op) {
    if (failed(checkOp(op)))
      return WalkResult::interrupt();
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

namespace {
struct Bufferize : exg::impl::BufferizePassBase<Bufferize> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls) ||
        llvm::any_of(calls->getCalleesFirst(),
                     [](GraphOp graph) { return failed(checkGraph(graph)); }) ||
        failed(rewriteToBuffers(module, decideInPlace(*calls))))
      return signalPassFailure();
    for (GraphOp graph : module.getOps<GraphOp>()) {
      eraseDeadOps(graph);
      forwardCopies(graph);
      reuseDyingInputs(graph);
      eraseDeadOps(graph);
    }
  }
};
} // namespace
