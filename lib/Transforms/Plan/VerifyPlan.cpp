//===- VerifyPlan.cpp - Running the checker alone -------------------------===//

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
