//===- Bufferize.cpp - The Bufferize phase --------------------------------===//

#include "Analysis/Copies.h"
#include "Transforms/Bufferize/Driver.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::exg {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static std::string describe(const CopySite &copy) {
  std::string amount = copy.bytes ? std::to_string(*copy.bytes) + " bytes"
                                  : "a tensor of unknown size";
  std::string place =
      copy.loopDepth ? " at loop depth " + std::to_string(copy.loopDepth) : "";
  return "copies " + amount + place + ": " + copy.reason.str();
}

namespace {
struct Bufferize : exg::impl::BufferizePassBase<Bufferize> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerSequenceExpansions(registry);
    registerBufferizableModels(registry);
  }

  void runOnOperation() override {
    if (failed(bufferizeModule(getOperation(), alwaysCopy)))
      return signalPassFailure();
    for (const CopySite &copy : listCopies(getOperation())) {
      Location loc = copy.op->getLoc();
      if (std::optional<std::string> limit = findBrokenLimit(copy)) {
        emitError(loc, describe(copy)).attachNote() << *limit;
        signalPassFailure();
      } else if (explainCopies) {
        emitRemark(loc, describe(copy));
      }
    }
  }

  std::optional<std::string> findBrokenLimit(const CopySite &copy) const {
    uint64_t bytes = copy.bytes ? *copy.bytes : UINT64_MAX;
    if (bytes > maxCopyBytes)
      return "max-copy-bytes is " + std::to_string(maxCopyBytes);
    if (copy.loopDepth != 0 && bytes > maxLoopCopyBytes)
      return "max-loop-copy-bytes is " + std::to_string(maxLoopCopyBytes);
    return std::nullopt;
  }
};
} // namespace
