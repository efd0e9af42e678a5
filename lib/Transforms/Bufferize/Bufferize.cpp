//===- Bufferize.cpp - The Bufferize phase --------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/Bufferize/Coalesce.h"
#include "Transforms/Bufferize/Rewrite.h"
#include "Transforms/DeadOps.h"
#include "exg/IR/SequenceOpInterface.h"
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

  bool isUnexpanded =
      isa<SequenceOpInterface>(op) ||
      (isa<IfOp>(op) && (op->getNumOperands() != 1 ||
                         !op->getOperand(0).getType().isInteger(1))) ||
      (isa<ConditionOp>(op) && !op->getOperand(0).getType().isInteger(1));
  if (isUnexpanded)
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

/// Nothing is reordered from here on, so the order of the blocks is all that
/// need remain. A token, which may pass through calls and loops, becomes an i1.
static void dropOrdering(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto after = dyn_cast<AfterOp>(op)) {
      rewriter.replaceOp(after, after.getValue());
    } else if (auto write = dyn_cast<WriteOp>(op); write && write.getToken()) {
      WriteOp::create(rewriter, op->getLoc(), Type(), write.getVariable(),
                      write.getValue());
      rewriter.replaceOpWithNewOp<arith::ConstantIntOp>(write, 1, 1);
    }
  });
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](TokenType) -> std::optional<Type> { return rewriter.getI1Type(); });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct Bufferize : exg::impl::BufferizePassBase<Bufferize> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerSequenceExpansions(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls) ||
        llvm::any_of(calls->getCalleesFirst(),
                     [](GraphOp graph) { return failed(checkGraph(graph)); }))
      return signalPassFailure();
    dropOrdering(module);
    if (failed(rewriteToBuffers(module, decideInPlace(*calls))))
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
