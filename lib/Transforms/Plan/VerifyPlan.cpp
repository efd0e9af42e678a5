//===- VerifyPlan.cpp - Running the checker alone -------------------------===//
//
// For a plan that was written by hand, or that other passes have changed since.
// Analysis/Plan/Checker.cpp has the method.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Plan/Checker.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_VERIFYPLANPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct VerifyPlan : exg::impl::VerifyPlanPassBase<VerifyPlan> {
  void runOnOperation() override {
    if (failed(checkPlan(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
