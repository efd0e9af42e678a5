//===- Registration.cpp - What every driver registers ---------------------===//

#include "Pipelines/Phases.h"
#include "exg/Conversion/Passes.h"
#include "exg/Pipelines/Pipelines.h"
#include "exg/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassRegistry.h"

#include <mutex>

using namespace mlir;
using namespace mlir::exg;

namespace {
struct GpuPipelineOptions : PipelineOptions {
  Option<GpuFormat> format{
      *this, "format", llvm::cl::desc("What the kernels end as"),
      llvm::cl::init(GpuFormat::Ptx),
      llvm::cl::values(clEnumValN(GpuFormat::Nvvm, "nvvm",
                                  "A gpu.module in the NVVM dialect"),
                       clEnumValN(GpuFormat::Ptx, "ptx", "PTX, in a string"),
                       clEnumValN(GpuFormat::Simulated, "simulated",
                                  "LLVM IR for the simulator, in a string"))};
};
} // namespace

void exg::registerDialect(DialectRegistry &registry) {
  registry.insert<ExgDialect>();
  registerSequenceExpansions(registry);
  registerBufferizableModels(registry);
}

void exg::registerAllDialects(DialectRegistry &registry) {
  registerDialect(registry);
  mlir::registerAllDialects(registry);
  registerAllExtensions(registry);
}

static void registerPassesAndPipelines() {
  registerExgTransformsPasses();
  registerExgConversionPasses();
  PassPipelineRegistration<MemrefOptions>(
      "exg-to-memref",
      "Bufferizes, plans and frees, in the place of One-Shot Bufferize",
      buildMemrefPipeline);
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

void exg::registerPasses() {
  static std::once_flag once;
  std::call_once(once, registerPassesAndPipelines);
}

void exg::registerAllPasses() {
  // Another library in the process may have registered upstream's.
  if (!PassPipelineInfo::lookup("tosa-to-linalg-pipeline"))
    mlir::registerAllPasses();
  registerPasses();
}
