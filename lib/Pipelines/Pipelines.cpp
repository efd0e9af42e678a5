//===- Pipelines.cpp - The named pipelines --------------------------------===//

#include "exg/Pipelines/Pipelines.h"

#include "Pipelines/FitMemory.h"
#include "Pipelines/Phases.h"
#include "exg/Conversion/Passes.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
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

/// Adds the Generate phase of a target.
using Generator = std::function<void(OpPassManager &)>;

static void addPlanning(OpPassManager &manager,
                        const BufferizePassOptions &bufferization,
                        const Generator &addGenerate,
                        const PlanMemoryPassOptions &planning) {
  manager.addPass(createBufferizePass(bufferization));
  manager.addPass(createHoistChecksPass());
  if (addGenerate)
    addGenerate(manager);
  manager.addPass(createSchedulePass());
  manager.addPass(createPlanMemoryPass(planning));
}

/// Import to Plan.
static void addPhases(OpPassManager &manager, const PipelineOptions &options,
                      StringRef cpu, const Generator &addGenerate) {
  buildExpansionPipeline(manager, options);
  manager.addPass(createSetTargetPass({cpu.str(), options.threads}));
  manager.addPass(createGuardOperandsPass());
  manager.addPass(createInlinePass());
  manager.addPass(createSimplifyPass());
  manager.addPass(createSymbolDCEPass());

  auto addFusion = [winograd = options.winograd.getValue()](
                       OpPassManager &phases, uint64_t scratchBudget) {
    phases.addPass(createAssignLayoutsPass({scratchBudget, winograd}));
    phases.addPass(createFusePass());
    phases.addPass(createSchedulePass());
  };
  BufferizePassOptions bufferization;
  bufferization.alwaysCopy = options.alwaysCopy;
  auto addTrial = [=](OpPassManager &trial) {
    addPlanning(trial, bufferization, addGenerate, {});
  };
  if (options.memoryLimit == UINT64_MAX)
    addFusion(manager, options.scratchBudget);
  else
    manager.addPass(createFitMemoryPass(
        {addFusion, addTrial}, options.scratchBudget, options.memoryLimit));

  bufferization.explainCopies = options.explainCopies;
  bufferization.maxCopyBytes = options.maxCopyBytes;
  bufferization.maxLoopCopyBytes = options.maxLoopCopyBytes;
  PlanMemoryPassOptions planning;
  planning.memoryLimit = options.memoryLimit;
  planning.reportPath = options.report;
  addPlanning(manager, bufferization, addGenerate, planning);
}

void exg::buildPlanPipeline(OpPassManager &manager,
                            const PipelineOptions &options) {
  addPhases(manager, options, options.cpu, nullptr);
}

void exg::buildCpuPlanPipeline(OpPassManager &manager,
                               const PipelineOptions &options) {
  addPhases(manager, options, options.cpu, [](OpPassManager &phases) {
    phases.addNestedPass<GraphOp>(createGenerateCpuPass());
  });
}

void exg::buildGpuPlanPipeline(OpPassManager &manager,
                               const PipelineOptions &options) {
  GenerateGpuPassOptions generation{options.separateLaunches};
  addPhases(manager, options, "sm_80", [=](OpPassManager &phases) {
    phases.addPass(createGenerateGpuPass(generation));
  });
}

/// Leaves only ops that convert directly to the LLVM dialect.
static void addExpansions(OpPassManager &manager) {
  manager.addPass(createLowerMathPass());
  manager.addPass(memref::createExpandStridedMetadataPass());
  manager.addPass(createLowerAffinePass());
  manager.addPass(createSCFToControlFlowPass());
  // Integer ops vectorize where LLVM would call a helper for each bf16.
  arith::ArithExpandOpsPassOptions expansion;
  expansion.includeBf16 = true;
  manager.addPass(arith::createArithExpandOpsPass(expansion));
}

static void addHostConversion(OpPassManager &manager) {
  addExpansions(manager);
  manager.addPass(createConvertVectorToLLVMPass());
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}

void exg::buildCpuLoweringPipeline(OpPassManager &manager) {
  manager.addPass(createLowerCpuPass());
  addHostConversion(manager);
}

void exg::buildGpuLoweringPipeline(OpPassManager &manager, GpuFormat format) {
  manager.addPass(createLowerGpuPass());
  OpPassManager &device = manager.nest<gpu::GPUModuleOp>();
  addExpansions(device);
  device.addPass(createConvertNVGPUToNVVMPass());
  // The next pass merges blocks too, but gives up on a deep nest of branches.
  device.addPass(createCanonicalizerPass(
      GreedyRewriteConfig()
          .setMaxIterations(GreedyRewriteConfig::kNoLimit)
          .setRegionSimplificationLevel(
              GreedySimplifyRegionLevel::Aggressive)));
  device.addPass(createConvertGpuOpsToNVVMOps());
  // For the functions that libdevice lacks.
  device.addPass(createConvertMathToLLVMPass());
  device.addPass(createReconcileUnrealizedCastsPass());
  if (format != GpuFormat::Nvvm)
    manager.addPass(createEmbedGpuPass({format == GpuFormat::Simulated}));
  addHostConversion(manager);
}
