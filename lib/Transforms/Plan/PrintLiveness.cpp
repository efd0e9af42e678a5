//===- PrintLiveness.cpp - Showing what is live at each op ----------------===//
//
// Prints the ranges of Liveness.h step by step. Callees go first, so that a
// call can count its callee's peak. Ops at which nothing happens to memory are
// left out.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Calls.h"
#include "Analysis/Liveness.h"
#include "Analysis/Plan/Arenas.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/Format.h"

#include <set>

namespace mlir::exg {
#define GEN_PASS_DEF_PRINTLIVENESSPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The positions of allocations in their list.
using Set = std::set<size_t>;

class Printer {
public:
  Printer(FunctionOpInterface function, const SymbolTable &symbols,
          const DenseMap<StringAttr, int64_t> &peaks)
      : function(function), symbols(symbols), peaks(peaks), names(function),
        allocations(findAllocations(function)) {}

  /// Returns the peak.
  int64_t print();

private:
  void printSet(StringRef label, const Set &set);
  int64_t printBytes(Operation *op, const Set &live);

  FunctionOpInterface function;
  const SymbolTable &symbols;
  const DenseMap<StringAttr, int64_t> &peaks;
  AsmState names;
  SmallVector<Allocation, 0> allocations;
  raw_ostream &os = llvm::outs();
};
} // namespace

void Printer::printSet(StringRef label, const Set &set) {
  os << label << " {";
  llvm::interleaveComma(set, os, [&](size_t id) {
    allocations[id].value.printAsOperand(os, names);
  });
  os << "}, ";
}

/// Returns the live bytes. At a call, the callee's peak counts in place of its
/// frame.
int64_t Printer::printBytes(Operation *op, const Set &live) {
  StringAttr callee = getCalleeName(op);
  ValueRange frames =
      callee ? ValueRange(
                   getFrames(op, symbols.lookup<FunctionOpInterface>(callee)))
             : ValueRange();
  int64_t bytes = peaks.lookup(callee);
  llvm::SmallDenseMap<Value, int64_t> tops;
  for (size_t id : live) {
    const Allocation &allocation = allocations[id];
    bytes +=
        llvm::is_contained(frames, allocation.value) ? 0 : allocation.bytes;
    if (auto slot = allocation.value.getDefiningOp<SlotOp>()) {
      int64_t &top = tops[slot.getArena()];
      top = std::max<int64_t>(top, slot.getOffset() + allocation.bytes);
    }
  }
  os << bytes << " bytes";
  if (int64_t footprint =
          llvm::sum_of(llvm::make_second_range(tops), int64_t{0}))
    os << ", footprint " << footprint
       << llvm::format(", ratio %.2f", 1.0 * bytes / footprint);
  return bytes;
}

int64_t Printer::print() {
  exg::Liveness liveness(function);
  ArrayRef<Operation *> steps = liveness.getSteps();
  SmallVector<Set, 0> born(steps.size()), freed(steps.size());
  SmallVector<bool, 0> isAccess(steps.size());
  // The scalar body of an op counts as that op.
  auto getShownStep = [&](int64_t step) {
    Operation *owner = steps[step]->getParentOfType<linalg::LinalgOp>();
    return owner ? liveness.getSpan(owner).begin : step;
  };
  for (auto [id, allocation] : llvm::enumerate(allocations)) {
    for (LiveRange range : liveness.getRanges(allocation)) {
      born[getShownStep(range.begin)].insert(id);
      freed[getShownStep(range.end - 1)].insert(id);
    }
    for (Operation *access : allocation.accesses)
      isAccess[getShownStep(liveness.getSpan(access).begin)] = true;
  }

  os << "@" << function.getName() << "\n";
  Set live;
  int64_t peak = 0;
  for (auto [step, op] : llvm::enumerate(steps)) {
    live.insert(born[step].begin(), born[step].end());
    bool isStructure =
        op != function &&
        liveness.getSpan(op).end > static_cast<int64_t>(step) + 1 &&
        isa<RegionBranchOpInterface>(op);
    if (isAccess[step] || isStructure || getCalleeName(op) ||
        !born[step].empty() || !freed[step].empty()) {
      for (Operation *outer = op; outer != function;
           outer = outer->getParentOp())
        os << "  ";
      os << "'" << op->getName() << "': ";
      printSet("new", born[step]);
      printSet("live", live);
      printSet("freed", freed[step]);
      peak = std::max(peak, printBytes(op, live));
      os << "\n";
    }
    for (size_t id : freed[step])
      live.erase(id);
  }
  os << "  peak: " << peak << " bytes\n";
  return peak;
}

namespace {
struct PrintLiveness : exg::impl::PrintLivenessPassBase<PrintLiveness> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    FunctionOrder order(getOperation());
    DenseMap<StringAttr, int64_t> peaks;
    for (FunctionOpInterface function : order.calleesFirst) {
      if (function.isExternal())
        continue;
      int64_t peak = Printer(function, symbols, peaks).print();
      peaks[function.getNameAttr()] = peak;
    }
    markAllAnalysesPreserved();
  }
};
} // namespace
