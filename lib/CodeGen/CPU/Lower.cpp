//===- Lower.cpp - The Lower phase for CPUs -------------------------------===//
//
// GraphLowering.h turns each graph into a function with the ABI, callees first.
// This adds what is special to a CPU: kernels and copies (LowerKernel.h), and
// the check that a threaded program is given a parallel-for. The module must be
// generated and planned, and its plan is checked once more.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "CodeGen/CPU/LowerKernel.h"
#include "CodeGen/Lowering/Checks.h"
#include "CodeGen/Lowering/GraphLowering.h"
#include "CodeGen/Lowering/OpenEntries.h"
#include "CodeGen/Lowering/Seals.h"
#include "Target/Target.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LOWERCPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
class CpuLowering final : public GraphLowering {
public:
  using GraphLowering::GraphLowering;

protected:
  bool lowerTargetOp(Operation *op) override {
    if (auto copy = dyn_cast<CopyOp>(op))
      lowerCopy(builder, copy);
    else if (auto kernel = dyn_cast<KernelOp>(op))
      lowerKernel(builder, kernel, function.getArgument(kContext),
                  reserveWords(op->getNumOperands() + 1), kernels);
    else
      return false;
    return true;
  }

  void enterEntry() override {
    // The ABI says so. It lets a small carry stay in a register past a store to
    // an output.
    function.setArgAttr(kArena, LLVM::LLVMDialect::getNoAliasAttrName(),
                        builder.getUnitAttr());
    if (TargetDescription::of(module).threads == 1)
      return;
    Value parallelFor = LLVM::LoadOp::create(
        builder, builder.getPointerType(),
        builder.buildFieldAddress(function.getArgument(kContext),
                                  ContextField::ParallelFor));
    returnUnless(builder.buildIsGiven(parallelFor), [&] {
      return buildFailure(ExgStatusError, "the parallel-for is null");
    });
  }

private:
  KernelFunctions kernels;
};

struct LowerCpu : exg::impl::LowerCpuPassBase<LowerCpu> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Calls> calls = Calls::analyze(module);
    if (failed(calls) || failed(checkLowerable(module, "exg-generate-cpu")))
      return signalPassFailure();

    placeShelves(module);
    markSealBreakers(module, *calls);
    StoredGlobals globals = StoredGlobals::define(module);
    CpuLowering lowering(module, globals);
    for (GraphOp graph : llvm::make_early_inc_range(module.getOps<GraphOp>()))
      if (graph.isExternal())
        lowering.lowerGraph(graph);
    for (GraphOp graph : calls->getCalleesFirst())
      lowering.lowerGraph(graph);
    module->removeAttr(ExgDialect::kTargetAttrName);
  }
};
} // namespace
