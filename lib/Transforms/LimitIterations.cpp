//===- LimitIterations.cpp - Bounding the trips of every loop -------------===//
//
// The count is one more carry:
//
//   loop { ... }    =>    loop carry (%n = 0) {
//                           require %n < limit
//                           ...
//                           yield %n + 1
//                         }
//
// The trips of an `exg.scan` are known from its type, so one that has too many
// gets a requirement that always fails.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "IR/Carries.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::exg {
#define GEN_PASS_DEF_LIMITITERATIONSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static std::string describeExcess(int64_t limit) {
  return "the loop needs more than " + std::to_string(limit) + " iterations";
}

static void limitRows(RewriterBase &rewriter, ScanOp scan, int64_t limit) {
  Location loc = scan.getLoc();
  Extent rows = findExtent(scan.getInputs().front(), 0);
  if ((limit - rows).isNatural())
    return;
  rewriter.setInsertionPoint(scan);
  Value isWithin;
  if (rows.getConstant()) {
    isWithin = arith::ConstantIntOp::create(rewriter, loc, 0, 1);
  } else {
    Value count = buildExtent(rewriter, loc, rows);
    isWithin = arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::sle,
                                     count, buildExtent(rewriter, loc, limit));
  }
  RequireOp::create(rewriter, loc, isWithin, describeExcess(limit));
}

static void limitTrips(RewriterBase &rewriter, Operation *loop, int64_t limit) {
  Location loc = loop->getLoc();
  rewriter.setInsertionPoint(loop);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(rewriter, loc, value);
  };
  Value zero = constant(0), one = constant(1), most = constant(limit);
  Carry trips = appendCarry(rewriter, loop, zero);

  // The body is the last region of both kinds of loop.
  BlockArgument done = trips.arguments.back();
  rewriter.setInsertionPointToStart(done.getOwner());
  Value allowed = arith::CmpIOp::create(rewriter, loc,
                                        arith::CmpIPredicate::slt, done, most);
  RequireOp::create(rewriter, loc, allowed, describeExcess(limit));
  trips.forwarded.back()->set(arith::AddIOp::create(rewriter, loc, done, one));
}

namespace {
struct LimitIterations : exg::impl::LimitIterationsPassBase<LimitIterations> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (isLoop(op))
        limitTrips(rewriter, op, limit);
      else if (auto scan = dyn_cast<ScanOp>(op))
        limitRows(rewriter, scan, limit);
    });
  }
};
} // namespace
