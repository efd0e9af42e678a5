//===- Export.cpp - From exg back to upstream's dialects ------------------===//
//
// Ops that have a sequence are expanded first. Every other op is then replaced
// by its counterpart, inner ones first, and graphs last:
//
//   exg.if, exg.for, exg.while    scf                     ControlFlow.cpp
//   exg.graph, exg.call           func                    Graphs.cpp
//   exg.arena, exg.slot           memref.alloc, views     Graphs.cpp
//   exg.kernel                    its body, inlined
//   exg.variable                  memref.global
//   exg.require                   cf.assert
//
// Each rule looks at the form that its op is in, so the pass need not know
// which phase came before.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Generate.h"
#include "Conversion/Export/Steps.h"
#include "Transforms/Bufferize/Globals.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/Conversion/Passes.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::exg {
#define GEN_PASS_DEF_EXPORTPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static Value buildGetGlobal(OpBuilder &builder, Operation *op, Type tensor,
                            StringRef name) {
  return memref::GetGlobalOp::create(
      builder, op->getLoc(), getDenseBufferType(cast<TensorType>(tensor)),
      name);
}

/// A read is a copy. Through ml_program, a later write would change it.
static void exportOp(RewriterBase &rewriter, ReadOp op) {
  Value global = buildGetGlobal(rewriter, op, op.getType(), op.getVariable());
  Value copy = memref::AllocOp::create(rewriter, op.getLoc(),
                                       cast<MemRefType>(global.getType()));
  memref::CopyOp::create(rewriter, op.getLoc(), global, copy);
  rewriter.replaceOpWithNewOp<bufferization::ToTensorOp>(
      op, op.getType(), copy, /*restrict=*/true, /*writable=*/true);
}

static void exportOp(RewriterBase &rewriter, WriteOp op) {
  bufferization::MaterializeInDestinationOp::create(
      rewriter, op.getLoc(), op.getValue(),
      buildGetGlobal(rewriter, op, op.getValue().getType(), op.getVariable()))
      .setWritable(true);
  if (Value token = op.getToken())
    token.replaceAllUsesWith(
        arith::ConstantIntOp::create(rewriter, op.getLoc(), 1, 1));
  rewriter.eraseOp(op);
}

static LogicalResult exportOp(RewriterBase &rewriter, KernelOp op) {
  if (op.getNumResults() != 0 && op.getBand())
    return op.emitOpError("has a band; run exg-bufferize first");
  if (op.getNumResults() == 0 && op.hasValueForm() &&
      failed(generateForCpu(op)))
    return failure();
  Block *body = op.getBody();
  Operation *place = op;
  // In a loop, the stack would else grow with each trip.
  if (body->walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
          .wasInterrupted()) {
    auto scope =
        memref::AllocaScopeOp::create(rewriter, op.getLoc(), TypeRange());
    rewriter.createBlock(&scope.getBodyRegion());
    place = memref::AllocaScopeReturnOp::create(rewriter, op.getLoc());
  }
  Operation *yield = body->getTerminator();
  rewriter.inlineBlockBefore(
      body, place, op.getOperands().take_front(body->getNumArguments()));
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

static void exportOp(RewriterBase &rewriter, ExtentOp op) {
  Value bound = op.getBound();
  // On the heap, a size needs no capacity.
  if (!bound || bound.getDefiningOp<CapacityOp>())
    bound = arith::ConstantIndexOp::create(rewriter, op.getLoc(), INT64_MAX);
  cf::AssertOp::create(rewriter, op.getLoc(),
                       arith::CmpIOp::create(rewriter, op.getLoc(),
                                             arith::CmpIPredicate::ule,
                                             op.getCount(), bound),
                       "a size is negative, or exceeds its bound");
  rewriter.replaceOp(op, op.getCount());
}

static LogicalResult exportOp(Operation *op) {
  IRRewriter rewriter(op);
  if (auto kernel = dyn_cast<KernelOp>(op))
    return exportOp(rewriter, kernel);
  if (isa<ReclaimOp>(op))
    return op->emitOpError("has no upstream form; plan without reclaim-inputs");
  TypeSwitch<Operation *>(op)
      .Case<ForOp, IfOp, WhileOp>([](auto typed) { exportToScf(typed); })
      .Case<ReadOp, WriteOp>([&](auto typed) { exportOp(rewriter, typed); })
      .Case([&](VariableOp variable) { replaceByGlobal(rewriter, variable); })
      .Case([&](AfterOp after) { rewriter.replaceOp(op, after.getValue()); })
      .Case([&](CopyOp copy) {
        rewriter.replaceOpWithNewOp<memref::CopyOp>(op, copy.getSource(),
                                                    copy.getTarget());
      })
      .Case([&](AdmitOp admit) {
        SmallVector<std::string> unknown(admit.getNumbers().size(), "?");
        rewriter.replaceOpWithNewOp<cf::AssertOp>(
            op, admit.getCondition(),
            AdmitOp::format(admit.getMessage(), unknown));
      })
      .Case([&](ExtentOp extent) { exportOp(rewriter, extent); })
      .Case([&](RequireOp require) {
        rewriter.replaceOpWithNewOp<cf::AssertOp>(op, require.getCondition(),
                                                  require.getMessage());
      });
  return success();
}

/// Returns those of exg's ops that `matches` holds for, inner ones first.
static SmallVector<Operation *>
findOps(ModuleOp module, function_ref<bool(Operation *)> matches = nullptr) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa_and_present<ExgDialect>(op->getDialect()) &&
        (!matches || matches(op)))
      ops.push_back(op);
  });
  return ops;
}

namespace {
struct Export : exg::impl::ExportPassBase<Export> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createExpandSequencesPass()->getDependentDialects(registry);
  }
  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }
  LogicalResult run(ModuleOp module);
};
} // namespace

LogicalResult Export::run(ModuleOp module) {
  OpPassManager expansion(ModuleOp::getOperationName());
  expansion.addPass(createExpandSequencesPass());
  if (!findOps(module, llvm::IsaPred<SequenceOpInterface>).empty() &&
      failed(runPipeline(expansion, module)))
    return failure();

  for (Operation *op : findOps(module))
    if (failed(exportOp(op)))
      return failure();
  for (Operation *op : findOps(module, llvm::IsaPred<CapacityOp>)) {
    if (!op->use_empty())
      return op->emitOpError("has no value yet; run exg-check-extents first");
    op->erase();
  }
  exportGraphs(module);
  if (SmallVector<Operation *> left = findOps(module); !left.empty())
    return left.front()->emitOpError(
        "has no counterpart in upstream's dialects");

  // A token may pass through calls and loops, but nothing waits for it now.
  AttrTypeReplacer tokens;
  tokens.addReplacement([](TokenType type) -> Type {
    return IntegerType::get(type.getContext(), 1);
  });
  tokens.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                      /*replaceLocs=*/false,
                                      /*replaceTypes=*/true);
  for (auto global : module.getOps<memref::GlobalOp>())
    global->removeAttr(ExgDialect::kUnsignedAttrName);
  module->removeAttr(ExgDialect::kTargetAttrName);
  return success();
}
