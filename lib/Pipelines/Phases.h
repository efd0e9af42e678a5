//===- Phases.h - The parts of the named pipelines --------------*- C++ -*-===//

#ifndef EXG_PIPELINES_PHASES_H
#define EXG_PIPELINES_PHASES_H

#include "exg/Pipelines/Pipelines.h"

namespace mlir::exg {

/// Import and Expand, with which every pipeline starts. The interpreter runs
/// what they leave.
void buildExpansionPipeline(OpPassManager &manager,
                            const PipelineOptions &options);

/// The two halves of `exg-to-llvm`: up to the plan, and from there on.
void buildCpuPlanPipeline(OpPassManager &manager,
                          const PipelineOptions &options);
void buildCpuLoweringPipeline(OpPassManager &manager);

/// What the kernels of a GPU end as.
enum class GpuFormat : uint8_t {
  /// A `gpu.module` in the NVVM dialect, for `exg-embed-gpu`.
  Nvvm,
  Ptx,
  /// What the simulated driver loads.
  Simulated
};

/// The two halves of `exg-to-gpu`.
void buildGpuPlanPipeline(OpPassManager &manager,
                          const PipelineOptions &options);
void buildGpuLoweringPipeline(OpPassManager &manager, GpuFormat format);

} // namespace mlir::exg

#endif // EXG_PIPELINES_PHASES_H
