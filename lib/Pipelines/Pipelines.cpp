//===- Pipelines.cpp - The named pipelines --------------------------------===//

#include "exg/Pipelines/Pipelines.h"

#include "exg/Conversion/Passes.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::exg;

void exg::buildExpansionPipeline(OpPassManager &manager,
                                 const PipelineOptions &options) {
  manager.addPass(createImportPass(
      {llvm::to_vector(options.entries), llvm::to_vector(options.shapes)}));
  // Ahead of Expand, which adds loops that are not the program's.
  if (options.maxIterations >= 0)
    manager.addPass(createLimitIterationsPass({options.maxIterations}));
  manager.addPass(createExpandSequencesPass());
}

/// Import to Bufferize: what all targets share.
static void addTensorPhases(OpPassManager &manager,
                            const PipelineOptions &options) {
  buildExpansionPipeline(manager, options);
  manager.addPass(createSetTargetPass({options.cpu, options.threads}));
  manager.addPass(createGuardOperandsPass());
  manager.addPass(createInlinePass());
  manager.addPass(createSimplifyPass());
  manager.addPass(createSymbolDCEPass());
  manager.addPass(createAssignLayoutsPass({options.scratchBudget}));
  manager.addPass(createFusePass());
  manager.addNestedPass<GraphOp>(createSchedulePass());
  manager.addPass(
      createBufferizePass({options.alwaysCopy, options.explainCopies,
                           options.maxCopyBytes, options.maxLoopCopyBytes}));
}

static void addPlanPhase(OpPassManager &manager,
                         const PipelineOptions &options) {
  manager.addPass(createPlanMemoryPass({options.memoryLimit, options.report}));
}

void exg::buildPlanPipeline(OpPassManager &manager,
                            const PipelineOptions &options) {
  addTensorPhases(manager, options);
  addPlanPhase(manager, options);
}

void exg::buildCpuPlanPipeline(OpPassManager &manager,
                               const PipelineOptions &options) {
  addTensorPhases(manager, options);
  manager.addNestedPass<GraphOp>(createGenerateCpuPass());
  addPlanPhase(manager, options);
}

/// Computes bf16 in f32 and converts with integer ops, which vectorize where
/// LLVM would call a helper for each element.
static void addBFloat16Emulation(OpPassManager &manager) {
  manager.addPass(math::createMathExtendToSupportedTypes({{"f16"}, "f32"}));
  manager.addPass(
      arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  arith::ArithExpandOpsPassOptions expansion;
  expansion.includeBf16 = true;
  manager.addPass(arith::createArithExpandOpsPass(expansion));
}

void exg::buildCpuLoweringPipeline(OpPassManager &manager) {
  manager.addPass(createLowerCpuPass());
  manager.addPass(createLowerMathPass());
  manager.addPass(createConvertMathToFuncs());
  manager.addPass(memref::createExpandStridedMetadataPass());
  manager.addPass(createLowerAffinePass());
  manager.addPass(createSCFToControlFlowPass());
  addBFloat16Emulation(manager);
  manager.addPass(createConvertVectorToLLVMPass());
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}
