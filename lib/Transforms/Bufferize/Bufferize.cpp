//===- Bufferize.cpp - The Bufferize phase --------------------------------===//
//
// Bufferization first writes code that always copies, and then removes copies,
// as a register allocator coalesces moves. A copy that stays gets the conflict
// that kept it as its reason. In outline:
//
//   on tensors    %b = tensor.insert %x into %a[%i]
//
//   drafted       %b = memref.alloc()
//                 memref.copy %a, %b
//                 memref.store %x, %b[%i]
//
//   coalesced     memref.store %x, %a[%i]     if the old %a[%i] is not read
//
// The compute ops must have been expanded. Each function goes through these
// steps, callees first (Driver.cpp). The headers define the terms:
//
//   Boundary.h     reads what is declared of its arguments and results
//
//   Draft.h        replaces tensors by buffers that share nothing
//   Model.h        describes the draft as buffers, views, accesses and copies
//   Coalesce.h     decides, in the model, what becomes of each copy
//   Materialize.h  carries the decisions out in the IR
//   Signatures.h   gives the function its final type, and callers a summary
//
// This file holds only the pass, which reports on the copies that are left.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Copies.h"
#include "Transforms/Bufferize/Driver.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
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
    if (bufferAlignment != 0 && !llvm::isPowerOf2_64(bufferAlignment)) {
      emitError(getOperation().getLoc())
          << "buffer-alignment is " << bufferAlignment.getValue()
          << ", which is no power of two";
      return signalPassFailure();
    }
    if (failed(bufferizeModule(getOperation(), getOptions())))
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

  BufferizePassOptions getOptions() const {
    return {alwaysCopy,
            explainCopies,
            maxCopyBytes,
            maxLoopCopyBytes,
            bufferizeFunctionBoundaries,
            functionBoundaryTypeConversion,
            writableArguments,
            returnInPlace,
            bufferResultsToOutParams,
            addResultAttr,
            allowUnknownOps,
            unknownTypeConversion,
            allowReturnAllocsFromLoops,
            useEncodingForMemorySpace,
            bufferAlignment};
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
