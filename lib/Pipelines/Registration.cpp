//===- Registration.cpp - What every driver registers ---------------------===//

#include "exg/Conversion/Passes.h"
#include "exg/Pipelines/Pipelines.h"
#include "exg/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace {
struct GpuPipelineOptions : exg::PipelineOptions {
  Option<exg::GpuFormat> format{
      *this, "format", llvm::cl::desc("What the kernels end as"),
      llvm::cl::init(exg::GpuFormat::Ptx),
      llvm::cl::values(
          clEnumValN(exg::GpuFormat::Nvvm, "nvvm",
                     "A gpu.module in the NVVM dialect"),
          clEnumValN(exg::GpuFormat::Ptx, "ptx", "PTX, in a string"),
          clEnumValN(exg::GpuFormat::Simulated, "simulated",
                     "LLVM IR for the simulator, in a string"))};
};
} // namespace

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
  PassPipelineRegistration<GpuPipelineOptions>(
      "exg-to-gpu",
      "Compiles to the LLVM dialect, with kernels for NVIDIA GPUs",
      [](OpPassManager &manager, const GpuPipelineOptions &options) {
        buildGpuPlanPipeline(manager, options);
        buildGpuLoweringPipeline(manager, options.format);
      });
}
