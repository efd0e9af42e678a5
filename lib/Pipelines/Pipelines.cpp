//===- Pipelines.cpp - The named pipelines --------------------------------===//
//
// The order of the phases. Each ends in IR that can be printed, so a pipeline
// is nothing but a list of registered passes. docs/internals/architecture.md
// says what each phase does.
//
//===----------------------------------------------------------------------===//

#include "exg/Pipelines/Pipelines.h"

#include "Pipelines/Phases.h"
#include "Target/Target.h"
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
      {llvm::to_vector(options.entries), llvm::to_vector(options.shapes),
       llvm::to_vector(options.bounds), llvm::to_vector(options.state)}));
  // Ahead of Expand, which adds loops that are not the program's.
  if (options.maxIterations != PipelineOptions::Limit::kNone)
    manager.addPass(createLimitIterationsPass({static_cast<int64_t>(
        std::min<uint64_t>(options.maxIterations, INT64_MAX))}));
  manager.addPass(createExpandSequencesPass());
  manager.addPass(createSplitComplexPass());
  manager.addPass(createCheckExtentsPass());
}

/// Adds the Generate phase of a target.
using Generator = function_ref<void(OpPassManager &)>;

namespace {
/// How kernels are made.
struct Fusion {
  /// Adds Lay out to Schedule.
  void addTo(OpPassManager &manager) const;

  AssignLayoutsPassOptions layout;
  std::optional<TilePassOptions> tiling;
  std::optional<StreamPassOptions> streams = std::nullopt;
};
} // namespace

void Fusion::addTo(OpPassManager &manager) const {
  manager.addPass(createAssignLayoutsPass(layout));
  manager.addPass(createFusePass({/*copyPads=*/streams.has_value()}));
  if (streams) {
    manager.addPass(createSchedulePass());
    manager.addPass(createStreamPass(*streams));
  }
  if (tiling)
    manager.addPass(createTilePass(*tiling));
  manager.addPass(createSchedulePass());
}

/// Returns ways to make kernels for an arena of `limit` bytes, the fastest
/// first.
static SmallVector<OpPassManager> listFusions(const Fusion &fastest,
                                              uint64_t limit) {
  // These do not depend on the limit, so a size that a failure names will fit.
  constexpr uint64_t kTileBytes[] = {4 << 20, 256 << 10, 16 << 10};
  SmallVector<OpPassManager> ways;
  auto addWay = [&](const Fusion &fusion) {
    fusion.addTo(ways.emplace_back(ModuleOp::getOperationName()));
  };
  addWay(fastest);
  // A stream keeps the layouts, and so gives the same bits. Its estimate leaves
  // out the gaps of a plan.
  for (uint64_t budget : {limit, limit - limit / 8, uint64_t{0}})
    addWay({fastest.layout, fastest.tiling, StreamPassOptions{budget}});

  Fusion lean = fastest;
  lean.layout.scratchBudget = 0;
  for (uint64_t bytes : kTileBytes) {
    lean.tiling->maxTileBytes = bytes;
    if (bytes < limit || bytes == ArrayRef(kTileBytes).back())
      addWay(lean);
  }
  for (uint64_t budget : {limit, uint64_t{0}})
    addWay({lean.layout, lean.tiling, StreamPassOptions{budget}});
  // A loop keeps all its inputs live, and cannot be recomputed.
  addWay({lean.layout, std::nullopt});
  return ways;
}

static void addPlanning(OpPassManager &manager,
                        const BufferizePassOptions &bufferization,
                        Generator addGenerate,
                        const PlanMemoryPassOptions &planning) {
  manager.addPass(createBufferizePass(bufferization));
  manager.addPass(createHoistChecksPass());
  if (addGenerate)
    addGenerate(manager);
  manager.addPass(createSchedulePass());
  manager.addPass(createPlanMemoryPass(planning));
}

/// Whether the user may have no room for the transposes of a batch in lanes.
static bool limitsMemoryOrCopies(const PipelineOptions &options) {
  return llvm::any_of(
      ArrayRef<uint64_t>({options.memoryLimit, options.scratchBudget,
                          options.maxCopyBytes, options.maxLoopCopyBytes}),
      [](uint64_t limit) { return limit != PipelineOptions::Limit::kNone; });
}

/// Import to Plan.
static void addPhases(OpPassManager &manager, const PipelineOptions &options,
                      StringRef cpu, Generator addGenerate,
                      bool reclaimsInputs = false) {
  manager.addPass(
      createSetTargetPass({cpu.str(), options.threads, options.optimize}));
  buildExpansionPipeline(manager, options);
  manager.addPass(createGuardOperandsPass());
  manager.addPass(createAppendInPlacePass());
  manager.addPass(createInlinePass());
  manager.addPass(createSimplifyPass());
  manager.addPass(createSymbolDCEPass());
  if (!limitsMemoryOrCopies(options))
    manager.addPass(createBatchInLanesPass({options.unrollLimit}));
  manager.addPass(createKeepInRegistersPass({options.unrollLimit}));
  manager.addPass(createRotateShiftRegistersPass());

  Fusion fusion{{options.scratchBudget, options.winograd},
                TilePassOptions{options.tileBytes}};
  BufferizePassOptions bufferization;
  bufferization.alwaysCopy = options.alwaysCopy;
  PlanMemoryPassOptions planning;
  planning.reclaimInputs = reclaimsInputs;
  if (options.memoryLimit == PipelineOptions::Limit::kNone) {
    fusion.addTo(manager);
  } else {
    FitMemoryPassOptions fitting;
    fitting.limit = options.memoryLimit;
    fitting.kernels = listFusions(fusion, options.memoryLimit);
    addPlanning(fitting.plan.emplace_back(ModuleOp::getOperationName()),
                bufferization, addGenerate, planning);
    manager.addPass(createFitMemoryPass(fitting));
  }

  bufferization.explainCopies = options.explainCopies;
  bufferization.maxCopyBytes = options.maxCopyBytes;
  bufferization.maxLoopCopyBytes = options.maxLoopCopyBytes;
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
  GenerateCpuPassOptions generation{options.tileBytes};
  addPhases(
      manager, options, options.cpu,
      [=](OpPassManager &phases) {
        phases.addNestedPass<GraphOp>(createGenerateCpuPass(generation));
      },
      /*reclaimsInputs=*/true);
}

void exg::buildGpuPlanPipeline(OpPassManager &manager,
                               const PipelineOptions &options) {
  GenerateGpuPassOptions generation{options.separateLaunches};
  addPhases(manager, options, kGpuName, [=](OpPassManager &phases) {
    phases.addPass(createGenerateGpuPass(generation));
  });
}

void exg::buildMemrefPipeline(OpPassManager &manager,
                              const MemrefOptions &options) {
  manager.addPass(createExportPass());
  manager.addPass(createBufferizePass(
      {options.alwaysCopy, options.explainCopies, options.maxCopyBytes,
       options.maxLoopCopyBytes, options.bufferizeFunctionBoundaries,
       options.functionBoundaryTypeConversion, options.writableArguments,
       options.returnInPlace, options.bufferResultsToOutParams,
       options.addResultAttr, options.allowUnknownOps,
       options.unknownTypeConversion, options.allowReturnAllocsFromLoops,
       options.useEncodingForMemorySpace, options.bufferAlignment}));
  manager.addPass(createPlanMemoryPass(
      {options.arenaArgument, options.forbidHeap, options.explainHeap,
       llvm::to_vector(options.tiers), options.memoryLimit, options.report}));
  manager.addPass(createDeallocatePass());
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
  // Layers compute the same sizes and views, each of which becomes many ops.
  manager.addPass(createCSEPass());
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
