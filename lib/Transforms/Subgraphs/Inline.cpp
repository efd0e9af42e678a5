//===- Inline.cpp - Inlining by a cost rule -------------------------------===//
//
// Fusion does not cross a call, so inlining pays unless it makes the module
// much larger. A private graph with one call is moved into its caller, which
// adds nothing. Any other is cloned into all its callers or, if that adds too
// many ops, into none. A call also stays if its regions would nest too deep.
// The module must be free of recursion.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Analysis/Structure.h"
#include "Analysis/Widening.h"
#include "IR/Limits.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_INLINEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static uint64_t countOps(GraphOp graph) {
  uint64_t count = 0;
  graph.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    count += !op->hasTrait<OpTrait::IsTerminator>() &&
             !op->hasTrait<OpTrait::ConstantLike>();
    return isa_and_present<ExgDialect>(op->getDialect()) ? WalkResult::advance()
                                                         : WalkResult::skip();
  });
  return count;
}

/// Returns how many more ops the module has once all `numCalls` are inlined.
static uint64_t getGrowth(GraphOp graph, uint64_t numCalls) {
  uint64_t newCopies = graph.isPublic() ? numCalls : numCalls - 1;
  return llvm::SaturatingMultiply(newCopies, countOps(graph));
}

/// Whether `call` would have to store wide what its callee can read narrow.
static bool passesWidening(CallOp call) {
  return llvm::any_of(call.getArguments(), [](Value argument) {
    return Widening::find(argument).has_value();
  });
}

/// Whether all that `graph` takes and gives could stay in registers.
static bool passesLittle(GraphOp graph) {
  constexpr int64_t kMostElements = 64;
  return llvm::all_of(llvm::concat<const Type>(graph.getArgumentTypes(),
                                               graph.getResultTypes()),
                      [](Type type) {
                        auto tensor = dyn_cast<TensorType>(type);
                        return !tensor ||
                               (tensor.hasStaticShape() &&
                                tensor.getNumElements() <= kMostElements);
                      });
}

static bool nestsTooDeep(CallOp call, GraphOp callee) {
  int64_t room = kMaxRegionDepth - getRegionDepth(call);
  return callee.getBody()
      ->walk([&](Operation *op) {
        return WalkResult(success(getRegionDepth(op) <= room));
      })
      .wasInterrupted();
}

/// Keeps the ends of a long stack of calls, since whatever reads a location
/// recurses through it.
static Location shortenStack(Location loc) {
  constexpr int kMaxFrames = 16;
  Location outermost = loc;
  int frames = 1;
  for (; auto site = dyn_cast<CallSiteLoc>(outermost); ++frames)
    outermost = site.getCaller();
  if (frames <= kMaxFrames)
    return loc;
  return CallSiteLoc::get(cast<CallSiteLoc>(loc).getCallee(), outermost);
}

namespace {
class GraphInliner {
public:
  GraphInliner(MLIRContext *context, const Calls &calls)
      : interface(context), calls(calls) {}

  void run(uint64_t maxGrowth);

private:
  LogicalResult tryInline(CallOp call, bool keepsCallee);
  void absorbSoleCalls(GraphOp root);

  InlinerInterface interface;
  const Calls &calls;
  /// Each is the only call of a private graph, and is yet to be inlined.
  DenseSet<Operation *> soleCalls;
};
} // namespace

/// Changes nothing if it fails: the graph or one of its ops may object.
LogicalResult GraphInliner::tryInline(CallOp call, bool keepsCallee) {
  GraphOp callee = calls.getCallee(call);
  if (callee.getNoInline() || nestsTooDeep(call, callee))
    return failure();
  call->setLoc(shortenStack(call.getLoc()));
  // Upstream splits the block at the call, which moves all ops that follow.
  Operation *next = call->getNextNode();
  Block &alone = call->getParentRegion()->emplaceBlock();
  call->moveBefore(&alone, alone.end());
  LogicalResult result =
      inlineCall(interface, InlinerConfig().getCloneCallback(), call, callee,
                 &callee.getBodyRegion(), keepsCallee);
  next->getBlock()->getOperations().splice(next->getIterator(),
                                           alone.getOperations());
  alone.erase();
  if (failed(result))
    return failure();
  call.erase();
  if (!keepsCallee)
    callee.erase();
  return success();
}

/// Works from `root` down. From the bottom up, a chain of calls would move each
/// op once for each link.
void GraphInliner::absorbSoleCalls(GraphOp root) {
  SmallVector<CallOp> pending;
  auto addCallsIn = [&](GraphOp graph) {
    graph.walk([&](CallOp call) {
      if (soleCalls.erase(call))
        pending.push_back(call);
    });
  };
  addCallsIn(root);
  while (!pending.empty()) {
    CallOp call = pending.pop_back_val();
    addCallsIn(calls.getCallee(call));
    (void)tryInline(call, /*keepsCallee=*/false);
  }
}

void GraphInliner::run(uint64_t maxGrowth) {
  DenseSet<Operation *> repeated = calls.findRepeatedGraphs();
  // A call is cloned only with its caller, after the callee has had its turn.
  for (GraphOp graph : calls.getCalleesFirst()) {
    SmallVector<CallOp> callers = calls.getCallsOf(graph);
    if (graph.isPrivate() && callers.size() == 1 &&
        callers.front()->getParentOfType<GraphOp>()) {
      soleCalls.insert(callers.front());
      continue;
    }
    absorbSoleCalls(graph);
    // Such calls may grow a program further, but not without end.
    constexpr uint64_t kWideningAllowance = 64, kSmallLoopAllowance = 16;
    uint64_t allowance =
        llvm::any_of(callers, passesWidening)             ? kWideningAllowance
        : repeated.contains(graph) && passesLittle(graph) ? kSmallLoopAllowance
                                                          : 1;
    uint64_t allowed = llvm::SaturatingMultiply(maxGrowth, allowance);
    if (callers.empty() || getGrowth(graph, callers.size()) > allowed)
      continue;
    bool isStillCalled = false;
    for (CallOp call : callers)
      isStillCalled |= failed(tryInline(call, /*keepsCallee=*/true));
    if (graph.isPrivate() && !isStillCalled)
      graph.erase();
  }
}

namespace {
struct Inline : exg::impl::InlinePassBase<Inline> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls))
      return signalPassFailure();
    GraphInliner(&getContext(), *calls).run(maxGrowth);
  }
};
} // namespace
