//===- Pipelines.h - The named pipelines, and registration ------*- C++ -*-===//

#ifndef EXG_PIPELINES_PIPELINES_H
#define EXG_PIPELINES_PIPELINES_H

#include "exg/Pipelines/Options.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::exg {

/// `exg-to-plan`: every phase but Generate and Lower.
void buildPlanPipeline(OpPassManager &manager, const PipelineOptions &options);

/// `exg-to-memref`: bufferizes, plans and frees, with upstream's ops in and
/// out.
void buildMemrefPipeline(OpPassManager &manager, const MemrefOptions &options);

/// Adds exg with its interfaces. Its passes also need those of upstream.
void registerDialect(DialectRegistry &registry);
/// Adds all upstream dialects and their interfaces too.
void registerAllDialects(DialectRegistry &registry);

/// Registers the passes and pipelines of exg by name, unless it has before.
void registerPasses();
/// Registers those of upstream too.
void registerAllPasses();

} // namespace mlir::exg

#endif // EXG_PIPELINES_PIPELINES_H
