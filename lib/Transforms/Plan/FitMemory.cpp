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
#include "llvm/ADT/SetVector.h"

namespace mlir::exg {
#define GEN_PASS_DEF_FITMEMORYPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// A copy of the module in which kernels have been made.
struct Trial {
  OwningOpRef<ModuleOp> module;
  uint64_t arenaBytes;
};

class FitMemory : public exg::impl::FitMemoryPassBase<FitMemory> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    for (const OpPassManager &passes :
         llvm::concat<const OpPassManager>(kernels, listPlanning()))
      passes.getDependentDialects(registry);
  }
  void runOnOperation() override;

private:
  SmallVector<OpPassManager> listPlanning() const;
  uint64_t measure(ModuleOp module);
  /// Starts from `start`, and takes steps that aim at `goal`.
  void recomputeUntilItFits(const Trial &start, uint64_t goal, Trial &best);
  void adopt(Trial &trial) {
    getOperation().getBodyRegion().takeBody(trial.module->getBodyRegion());
  }
};
} // namespace

static LogicalResult runOnCopy(const OpPassManager &passes, ModuleOp copy) {
  PassManager manager(copy.getContext());
  static_cast<OpPassManager &>(manager) = passes;
  return manager.run(copy);
}

SmallVector<OpPassManager> FitMemory::listPlanning() const {
  if (!plan.empty())
    return llvm::to_vector(plan);
  OpPassManager planning(ModuleOp::getOperationName());
  planning.addPass(createBufferizePass());
  planning.addPass(createPlanMemoryPass());
  return {planning};
}

/// Returns the arena that a copy of `module` comes to. A failure gives zero, so
/// that the real run goes ahead and reports it.
uint64_t FitMemory::measure(ModuleOp module) {
  OwningOpRef<ModuleOp> copy = module.clone();
  ScopedDiagnosticHandler silence(&getContext(),
                                  [](Diagnostic &) { return success(); });
  for (const OpPassManager &passes : listPlanning())
    if (failed(runOnCopy(passes, *copy)))
      return 0;
  int64_t bytes = 0;
  for (GraphOp graph : copy->getOps<GraphOp>())
    if (graph.isPublic())
      bytes = std::max(bytes, getArenaBytes(graph));
  return bytes;
}

void FitMemory::recomputeUntilItFits(const Trial &start, uint64_t goal,
                                     Trial &best) {
  // The estimate that guides recomputation is rough, so each round is measured.
  constexpr int kMaxRounds = 12, kMaxRoundsWithoutGain = 4;
  OwningOpRef<ModuleOp> current = start.module.get().clone();
  uint64_t bytes = start.arenaBytes, least = bytes;
  for (int round = 0, lastGain = 0;
       best.arenaBytes > limit && round < kMaxRounds &&
       round - lastGain < kMaxRoundsWithoutGain;
       ++round) {
    // Small steps keep a good state from being passed over when the limit is
    // out of reach.
    if (!recompute(*current, std::min(bytes - goal, bytes / 4 + 1)))
      return;
    bytes = measure(*current);
    if (bytes < least)
      std::tie(least, lastGain) = std::pair(bytes, round);
    if (bytes < best.arenaBytes)
      best = {current->clone(), bytes};
  }
}

void FitMemory::runOnOperation() {
  SmallVector<OpPassManager> ways = llvm::to_vector(kernels);
  if (ways.empty())
    ways.emplace_back(ModuleOp::getOperationName());
  constexpr size_t kWaysToRecompute = 2;
  Trial best{nullptr, UINT64_MAX};
  SmallVector<Trial, kWaysToRecompute> starts;
  for (auto [position, passes] : llvm::enumerate(ways)) {
    Trial trial{getOperation().clone(), 0};
    if (failed(runOnCopy(passes, *trial.module)))
      return signalPassFailure();
    trial.arenaBytes = measure(*trial.module);
    if (trial.arenaBytes <= limit)
      return adopt(trial);
    if (trial.arenaBytes < best.arenaBytes)
      best = {trial.module->clone(), trial.arenaBytes};
    if (position + kWaysToRecompute >= ways.size())
      starts.push_back(std::move(trial));
  }
  // The steps toward zero are the same for any limit, so the size that a
  // failure names will fit.
  for (uint64_t goal : llvm::SmallSetVector<uint64_t, 2>(
           llvm::from_range, ArrayRef<uint64_t>{limit, 0}))
    for (const Trial &start : starts)
      recomputeUntilItFits(start, goal, best);
  adopt(best);
}
