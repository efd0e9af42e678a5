//===- FitMemory.cpp - The driver behind a memory limit -------------------===//

#include "Pipelines/FitMemory.h"

#include "Analysis/Plan/Arenas.h"
#include "Transforms/Plan/Recompute.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class FitMemory : public PassWrapper<FitMemory, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FitMemory)

  FitMemory(TrialPhases phases, uint64_t scratchBudget, uint64_t limit)
      : phases(std::move(phases)), scratchBudget(scratchBudget), limit(limit) {}

  StringRef getName() const override { return "FitMemory"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager manager(ModuleOp::getOperationName());
    phases.addFusion(manager, scratchBudget);
    phases.addPlanning(manager);
    manager.getDependentDialects(registry);
  }
  void runOnOperation() override;

private:
  uint64_t measure(ModuleOp module, bool isFused);
  void recomputeUntilItFits();

  TrialPhases phases;
  uint64_t scratchBudget, limit;
};
} // namespace

/// Returns the arena that a copy of `module` comes to. A failure gives zero, so
/// that the real run goes ahead and reports it.
uint64_t FitMemory::measure(ModuleOp module, bool isFused) {
  OwningOpRef<ModuleOp> trial = module.clone();
  PassManager manager(&getContext());
  if (!isFused)
    phases.addFusion(manager, scratchBudget);
  phases.addPlanning(manager);
  ScopedDiagnosticHandler silence(&getContext(),
                                  [](Diagnostic &) { return success(); });
  int64_t bytes = 0;
  if (succeeded(manager.run(*trial)))
    for (GraphOp graph : trial->getOps<GraphOp>())
      if (graph.isPublic())
        bytes = std::max(bytes, getArenaBytes(graph));
  return bytes;
}

void FitMemory::recomputeUntilItFits() {
  // The estimate that guides recomputation is rough, so each round is measured.
  constexpr int kMaxRounds = 12, kMaxRoundsWithoutGain = 4;
  ModuleOp best = getOperation();
  OwningOpRef<ModuleOp> current = best.clone();
  uint64_t bytes = measure(best, /*isFused=*/true), least = bytes;
  for (int round = 0, lastGain = 0; least > limit && round < kMaxRounds &&
                                    round - lastGain < kMaxRoundsWithoutGain;
       ++round) {
    // Small steps keep a good state from being passed over when the limit is
    // out of reach.
    if (!recompute(*current, std::min(bytes - limit, bytes / 4 + 1)))
      return;
    bytes = measure(*current, /*isFused=*/true);
    if (bytes >= least)
      continue;
    std::tie(least, lastGain) = std::pair(bytes, round);
    OwningOpRef<ModuleOp> kept = current->clone();
    best.getBodyRegion().takeBody(kept->getBodyRegion());
  }
}

void FitMemory::runOnOperation() {
  bool fits = measure(getOperation(), /*isFused=*/false) <= limit;
  OpPassManager manager(ModuleOp::getOperationName());
  phases.addFusion(manager, fits ? scratchBudget : 0);
  if (failed(runPipeline(manager, getOperation())))
    return signalPassFailure();
  if (!fits)
    recomputeUntilItFits();
}

std::unique_ptr<Pass> exg::createFitMemoryPass(TrialPhases phases,
                                               uint64_t scratchBudget,
                                               uint64_t limit) {
  return std::make_unique<FitMemory>(std::move(phases), scratchBudget, limit);
}
