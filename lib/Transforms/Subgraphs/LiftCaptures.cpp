//===- LiftCaptures.cpp - Captured values as operands ---------------------===//
//
// A *capture* is a value that a region uses but does not define. Each becomes a
// last argument of the regions:
//
//   exg.for ... { f(%w) }    =>    exg.for ... carry (%v = %w) {
//                                    f(%v)
//                                    exg.yield %v
//                                  }
//
//===----------------------------------------------------------------------===//

#include "IR/Carries.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LIFTCAPTURESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Carries `value` after the other carries, which the outputs follow.
static Operation *appendCarry(RewriterBase &rewriter, ScanOp scan,
                              Value value) {
  unsigned position = scan.getInitValues().size();
  SmallVector<Type> types(scan.getResultTypes());
  types.insert(types.begin() + position, value.getType());
  rewriter.setInsertionPoint(scan);
  auto extended =
      ScanOp::create(rewriter, scan.getLoc(), types, scan.getInputs(),
                     scan.getInitValues(), scan.getReverse());
  extended.getInitValuesMutable().append(value);
  extended.getBodyRegion().takeBody(scan.getBodyRegion());
  Block *body = extended.getBody();
  body->getTerminator()->insertOperands(
      position, body->addArgument(value.getType(), value.getLoc()));

  SmallVector<Value> results(extended.getResults());
  results.erase(results.begin() + position);
  rewriter.replaceOp(scan, results);
  return extended;
}

/// Passes `value` to the regions of `op` as their last argument. Returns the
/// op, which may be a new one.
static Operation *pass(RewriterBase &rewriter, Operation *op, Value value) {
  if (isLoop(op))
    return exg::appendCarry(rewriter, op, value).result.getOwner();
  if (auto scan = dyn_cast<ScanOp>(op))
    return appendCarry(rewriter, scan, value);
  cast<IfOp>(op).getInputsMutable().append(value);
  for (Region &region : op->getRegions())
    region.addArgument(value.getType(), value.getLoc());
  return op;
}

namespace {
struct LiftCaptures : exg::impl::LiftCapturesPassBase<LiftCaptures> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    // Inner ops come first, and make their captures those of the ops around.
    getOperation().walk([&](Operation *op) {
      if (!isLoop(op) && !isa<IfOp, ScanOp>(op))
        return;
      SetVector<Value> captures;
      getUsedValuesDefinedAbove(op->getRegions(), captures);
      // Only a slot may use an arena.
      captures.remove_if(
          [](Value value) { return isa<ArenaType>(value.getType()); });
      for (Value value : captures) {
        op = pass(rewriter, op, value);
        for (Region &region : op->getRegions())
          replaceAllUsesInRegionWith(value, region.getArguments().back(),
                                     region);
      }
    });
  }
};
} // namespace
