//===- SetTarget.cpp - Recording the target on a module -------------------===//

#include "Target/Target.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SETTARGETPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
struct SetTarget : exg::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto emitError = [&] { return mlir::emitError(module.getLoc()); };
    TargetAttr target = TargetAttr::lookup(module);
    if (!cpu.empty()) {
      llvm::Expected<Machine> machine = Machine::find(cpu);
      if (!machine) {
        emitError() << toString(machine.takeError());
        return signalPassFailure();
      }
      target = machine->replaceIn(target);
    }
    target = TargetAttr::getChecked(
        emitError, &getContext(), target.getTriple(), target.getCpu(),
        target.getFeatures(), threads ? int64_t{threads} : target.getThreads(),
        target.getL1Cache(), target.getL2Cache(),
        optimize.empty() ? target.getOptimize() : StringRef(optimize));
    if (!target)
      return signalPassFailure();
    module->setAttr(ExgDialect::kTargetAttrName, target);
  }
};
} // namespace
