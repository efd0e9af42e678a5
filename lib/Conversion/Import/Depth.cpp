//===- Depth.cpp - Refusing what nests too deep ---------------------------===//

#include "Analysis/Calls.h"
#include "Analysis/Structure.h"
#include "Conversion/Import/Steps.h"
#include "IR/Limits.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

/// Import nests a branch for each case of a switch.
static int64_t getLevels(Operation *op) {
  if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
    return std::max<int64_t>(choice.getNumCases(), 1);
  return op->getNumRegions() != 0;
}

LogicalResult exg::checkRegionDepth(ModuleOp module) {
  struct Pending {
    Operation *op;
    int64_t depth, rotations;
  };
  // The module's own region, and those of its functions, do not count.
  SmallVector<Pending> pending = {{module, -2, 0}};
  while (!pending.empty()) {
    auto [op, depth, rotations] = pending.pop_back_val();
    depth += getLevels(op);
    if (depth > kMaxRegionDepth)
      return emitError(op->getLoc())
             << "regions nest more than " << kMaxRegionDepth << " deep here"
             << (getLevels(op) > 1 ? ", with one for each case" : "")
             << "; move the inner ones to a function";
    for (Region &region : op->getRegions()) {
      int64_t inner = rotations + isImportedTwice(region);
      if (inner > kMaxRotatedDepth)
        return emitError(op->getLoc())
               << "more than " << kMaxRotatedDepth
               << " loops whose two regions take different types nest in one "
                  "another's conditions; move the inner ones to a function";
      for (Operation &nested : region.getOps())
        pending.push_back({&nested, depth, inner});
    }
  }
  return success();
}

LogicalResult exg::checkCalls(ModuleOp module) {
  FailureOr<Calls> calls = Calls::analyze(module);
  if (failed(calls))
    return failure();
  DenseMap<Operation *, int64_t> depths;
  for (GraphOp graph : llvm::reverse(calls->getCalleesFirst())) {
    for (CallOp call : calls->getCallsOf(graph)) {
      int64_t depth = depths.lookup(call->getParentOfType<GraphOp>()) +
                      getRegionDepth(call) + 1;
      if (depth > kMaxCallDepth)
        return emitError(call.getLoc())
               << "calls and regions nest more than " << kMaxCallDepth
               << " deep here; call the functions one after another";
      depths[graph] = std::max(depths.lookup(graph), depth);
    }
  }
  return success();
}
