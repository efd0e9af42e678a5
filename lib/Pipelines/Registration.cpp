//===- Registration.cpp - What every driver registers ---------------------===//

#include "exg/Conversion/Passes.h"
#include "exg/Pipelines/Pipelines.h"
#include "exg/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

void exg::registerDialects(DialectRegistry &registry) {
  registry.insert<ExgDialect>();
  registerSequenceExpansions(registry);
  registerBufferizableModels(registry);
  registerAllDialects(registry);
  registerAllExtensions(registry);
}

void exg::registerPasses() {
  registerExgTransformsPasses();
  registerExgConversionPasses();
  PassPipelineRegistration<PipelineOptions>(
      "exg-to-plan", "Compiles to bufferized kernels in a planned arena",
      buildPlanPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "exg-to-llvm", "Compiles to the LLVM dialect, for a CPU",
      [](OpPassManager &manager, const PipelineOptions &options) {
        buildCpuPlanPipeline(manager, options);
        buildCpuLoweringPipeline(manager);
      });
}
