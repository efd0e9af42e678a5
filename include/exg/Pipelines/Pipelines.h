//===- Pipelines.h - The named pipelines, and registration ------*- C++ -*-===//

#ifndef EXG_PIPELINES_PIPELINES_H
#define EXG_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::exg {

/// The options of `exg-to-plan`, `exg-to-llvm` and `exg-to-gpu`.
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  ListOption<std::string> entries{
      *this, "entry", llvm::cl::desc("Keep only these entry points")};
  ListOption<std::string> shapes{
      *this, "shapes",
      llvm::cl::desc(
          "Shapes of the first entry's arguments, each as INDEX:2x3x4")};
  Option<std::string> cpu{
      *this, "cpu", llvm::cl::desc("'host' for this machine, or 'generic'")};
  Option<unsigned> threads{
      *this, "threads", llvm::cl::desc("The most threads that one call uses")};
  Option<int64_t> maxIterations{
      *this, "max-iterations", llvm::cl::init(-1),
      llvm::cl::desc("Make a loop with more trips unpredictable")};
  Option<uint64_t> scratchBudget{
      *this, "scratch-budget", llvm::cl::init(UINT64_MAX),
      llvm::cl::desc("The extra bytes of arena that speed may cost")};
  Option<bool> winograd{
      *this, "winograd",
      llvm::cl::desc("Allow faster convolutions whose errors cross windows")};
  Option<bool> alwaysCopy{
      *this, "always-copy",
      llvm::cl::desc("Share no buffer, for cross-checking")};
  Option<bool> separateLaunches{
      *this, "separate-launches",
      llvm::cl::desc(
          "On a GPU, merge no loops or small kernels, for cross-checking")};
  Option<bool> explainCopies{*this, "explain-copies",
                             llvm::cl::desc("Give a remark for each copy")};
  Option<uint64_t> maxCopyBytes{*this, "max-copy-bytes",
                                llvm::cl::init(UINT64_MAX),
                                llvm::cl::desc("Make a larger copy an error")};
  Option<uint64_t> maxLoopCopyBytes{
      *this, "max-loop-copy-bytes", llvm::cl::init(UINT64_MAX),
      llvm::cl::desc("Make a larger copy in a loop an error")};
  Option<uint64_t> memoryLimit{
      *this, "memory-limit", llvm::cl::init(UINT64_MAX),
      llvm::cl::desc("Recompute tensors until the arena fits, or fail")};
  Option<std::string> report{
      *this, "report",
      llvm::cl::desc("Write the report to this .json or .html file")};
};

/// `exg-to-plan`: every phase but Generate and Lower.
void buildPlanPipeline(OpPassManager &manager, const PipelineOptions &options);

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
