//===- Copies.cpp - The copies of a bufferized module ---------------------===//

#include "Analysis/Copies.h"

#include "Analysis/Bounds.h"
#include "Analysis/Calls.h"
#include "Analysis/Cycles.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns why `op` copies into its last operand, if it does.
static std::optional<StringRef> getReason(Operation *op) {
  if (auto copy = dyn_cast<CopyOp>(op))
    return copy.getReason();
  if (auto kernel = dyn_cast<KernelOp>(op))
    return kernel.getCopyReason();
  if (!isa<memref::CopyOp>(op))
    return std::nullopt;
  if (auto explained = dyn_cast<FusedLocWith<StringAttr>>(op->getLoc()))
    return explained.getMetadata().getValue();
  return "the program asks for it";
}

SmallVector<CopySite> exg::listCopies(ModuleOp module) {
  SmallVector<CopySite> copies;
  DenseMap<StringAttr, int64_t> callDepths;
  FunctionOrder order(module);
  Cycles cycles;
  for (FunctionOpInterface function : llvm::reverse(order.calleesFirst)) {
    int64_t outerDepth = callDepths.lookup(function.getNameAttr());
    function.walk([&](Operation *op) {
      if (StringAttr callee = getCalleeName(op)) {
        int64_t &depth = callDepths[callee];
        depth = std::max(depth, outerDepth + cycles.getLoopDepth(op));
      } else if (std::optional<StringRef> reason = getReason(op)) {
        Value target = op->getOperands().back();

        copies.push_back({op, findMostBytes(target),
                          outerDepth + cycles.getLoopDepth(op), *reason});
      }
    });
  }
  return copies;
}
