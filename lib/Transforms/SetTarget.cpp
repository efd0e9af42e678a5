//===- SetTarget.cpp - Recording the target on a module -------------------===//

#include "exg/Transforms/Passes.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SETTARGETPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static std::string getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  return llvm::join(features, ",");
}

namespace {
struct SetTarget : exg::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto emitError = [&] { return mlir::emitError(module.getLoc()); };
    TargetAttr old = TargetAttr::lookup(module);
    auto describe = [&](StringRef triple, StringRef name, StringRef features) {
      int64_t count = threads ? int64_t{threads} : old.getThreads();
      return TargetAttr::getChecked(emitError, &getContext(), triple, name,
                                    features, count);
    };

    TargetAttr target;
    if (cpu.empty())
      target = describe(old.getTriple(), old.getCpu(), old.getFeatures());
    else if (cpu == "generic")
      target = describe("", "", "");
    else if (cpu == "host")
      target = describe(llvm::sys::getProcessTriple(),
                        llvm::sys::getHostCPUName(), getHostFeatures());
    else if (cpu == "sm_80")
      target = describe("nvptx64-nvidia-cuda", cpu, "");
    else
      emitError() << "unknown cpu '" << cpu
                  << "'; use 'host', 'generic' or 'sm_80'";
    if (!target)
      return signalPassFailure();
    module->setAttr(ExgDialect::kTargetAttrName, target);
  }
};
} // namespace
