//===- FitMemory.cpp - The driver behind a memory limit -------------------===//
//
// Only a plan tells how large an arena is, and a plan comes several phases
// after the choices that decide it. So this pass tries: it plans a copy of the
// module, and gives up more speed for as long as that is too large.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Plan/Arenas.h"
#include "Transforms/Plan/Recompute.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_FITMEMORYPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
class FitMemory : public exg::impl::FitMemoryPassBase<FitMemory> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const OpPassManager &passes :
         llvm::concat<const OpPassManager>(fast, lean, listPlanning()))
      passes.getDependentDialects(registry);
  }
  void runOnOperation() override;

private:
  SmallVector<OpPassManager> listPlanning() const;
  uint64_t measure(ModuleOp module, ArrayRef<OpPassManager> first = {});
  void recomputeUntilItFits();
};
} // namespace

SmallVector<OpPassManager> FitMemory::listPlanning() const {
  if (!plan.empty())
    return llvm::to_vector(plan);
  OpPassManager planning(ModuleOp::getOperationName());
  planning.addPass(createBufferizePass());
  planning.addPass(createPlanMemoryPass());
  return {planning};
}

/// Returns the arena that a copy of `module` comes to, after the passes
/// `first`. A failure gives zero, so that the real run goes ahead and reports
/// it.
uint64_t FitMemory::measure(ModuleOp module, ArrayRef<OpPassManager> first) {
  OwningOpRef<ModuleOp> trial = module.clone();
  ScopedDiagnosticHandler silence(&getContext(),
                                  [](Diagnostic &) { return success(); });
  for (const OpPassManager &passes :
       llvm::concat<const OpPassManager>(first, listPlanning())) {
    PassManager manager(&getContext());
    static_cast<OpPassManager &>(manager) = passes;
    if (failed(manager.run(*trial)))
      return 0;
  }
  int64_t bytes = 0;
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
  uint64_t bytes = measure(best), least = bytes;
  for (int round = 0, lastGain = 0; least > limit && round < kMaxRounds &&
                                    round - lastGain < kMaxRoundsWithoutGain;
       ++round) {
    // Small steps keep a good state from being passed over when the limit is
    // out of reach.
    if (!recompute(*current, std::min(bytes - limit, bytes / 4 + 1)))
      return;
    bytes = measure(*current);
    if (bytes >= least)
      continue;
    std::tie(least, lastGain) = std::pair(bytes, round);
    OwningOpRef<ModuleOp> kept = current->clone();
    best.getBodyRegion().takeBody(kept->getBodyRegion());
  }
}

void FitMemory::runOnOperation() {
  bool fits = measure(getOperation(), *fast) <= limit;
  for (OpPassManager &passes : fits ? *fast : *lean)
    if (failed(runPipeline(passes, getOperation())))
      return signalPassFailure();
  if (!fits)
    recomputeUntilItFits();
}
