//===- HoistChecks.cpp - Checks ahead of the writes to variables ----------===//
//
// A call that fails after it has written a variable spoils it, so checks should
// come first. Rather than pull each check up, the pass marks the writes to
// variables, and all that must follow them, as *put off*, and moves those down
// past the last check that is not:
//
//   write @v; %ok = ...; require %ok    =>    %ok = ...; require %ok; write @v
//
// Where a check is itself put off, so are the later ops that rely on it: a loop
// that might not end on bad values, and an external call.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Plan/Arenas.h"
#include "Analysis/Structure.h"
#include "Analysis/VariableWrites.h"
#include "IR/Carries.h"
#include "Transforms/Schedule/Constraints.h"
#include "exg/Transforms/Passes.h"

namespace mlir::exg {
#define GEN_PASS_DEF_HOISTCHECKSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
class CheckHoister {
public:
  CheckHoister(ModuleOp module, const Calls &calls)
      : calls(calls), writes(module, calls), symbols(module) {}

  void run();

private:
  void hoistIn(Block &block, const Constraints &constraints);
  /// Notes what `op` does, from what its regions and callees do.
  void classify(Operation *op);

  const Calls &calls;
  VariableWrites writes;
  SymbolTable symbols;
  DenseSet<StringAttr> selfContained;
  /// The ops that hold a check.
  DenseSet<Operation *> checking;
  /// The ops that must not run on values that a check would have refused: they
  /// might never end, or are not ours.
  DenseSet<Operation *> guarded;
};
} // namespace

void CheckHoister::classify(Operation *op) {
  auto call = dyn_cast<CallOp>(op);
  GraphOp callee = call ? calls.getCallee(call) : nullptr;
  if (isa<RequireOp>(op) || isBarrier(op) || checking.contains(op) ||
      checking.contains(callee))
    checking.insert_range(std::array{op, op->getParentOp()});
  if ((isLoop(op) && !countTrips(op)) || (callee && callee.isExternal()) ||
      guarded.contains(op) || guarded.contains(callee))
    guarded.insert_range(std::array{op, op->getParentOp()});
}

void CheckHoister::hoistIn(Block &block, const Constraints &constraints) {
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  llvm::BitVector isPutOff(ops.size());
  bool isCheckPutOff = false;
  size_t lastCheck = 0;
  for (auto [id, op, step] :
       llvm::enumerate(ops, constraints.getSteps(block))) {
    isPutOff[id] = !writes.getWrittenBy(op).empty() ||
                   (isCheckPutOff && guarded.contains(op)) ||
                   llvm::any_of(step.predecessors, [&](unsigned other) {
                     return isPutOff[other];
                   });
    if (checking.contains(op) && isPutOff[id])
      isCheckPutOff = true;
    else if (checking.contains(op))
      lastCheck = id;
  }
  for (size_t id : llvm::reverse(llvm::seq(lastCheck)))
    if (isPutOff[id])
      ops[id]->moveAfter(ops[lastCheck]);
}

void CheckHoister::run() {
  if (writes.getWriters().empty())
    return;
  for (GraphOp graph : calls.getCalleesFirst()) {
    // Slots share space on the strength of the order that they were planned
    // for.
    if (isPlanned(graph))
      continue;
    graph.getBody()->walk([&](Operation *op) { classify(op); });
    BufferAliases buffers(graph);
    TensorAliases tensors(graph);
    Constraints constraints(graph, buffers, tensors, symbols, selfContained,
                            Constraints::State::Free);
    graph.walk([&](Block *block) {
      Operation *owner = block->getParentOp();
      if (checking.contains(owner) && !writes.getWrittenBy(owner).empty())
        hoistIn(*block, constraints);
    });
    if (constraints.isSelfContained())
      selfContained.insert(graph.getSymNameAttr());
  }
}

namespace {
struct HoistChecks : exg::impl::HoistChecksPassBase<HoistChecks> {
  void runOnOperation() override {
    FailureOr<Calls> calls = Calls::analyze(getOperation());
    if (failed(calls))
      return signalPassFailure();
    CheckHoister(getOperation(), *calls).run();
  }
};
} // namespace
