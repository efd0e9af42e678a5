//===- Repeats.cpp - Finding repeated runs of ops -------------------------===//
//
// As in LLVM's machine outliner, the module becomes a string with one letter
// for each kind of op, and a suffix tree gives its repeated substrings. Those
// whose ops are also connected alike are repeats.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Subgraphs/Repeats.h"

#include "Analysis/Fingerprint.h"
#include "exg/IR/Ops.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SuffixTree.h"

#include <map>

using namespace mlir;
using namespace mlir::exg;

bool exg::isSource(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumRegions() == 0 && isPure(op);
}

namespace {
/// A string with the op at each position, or null for a separator.
struct Text {
  explicit Text(ModuleOp module);

  SmallVector<unsigned> letters;
  SmallVector<Operation *> ops;
};

struct Substring {
  unsigned length;
  /// Increasing, and at least `length` apart.
  SmallVector<unsigned> starts;
};
} // namespace

static bool isOutlinable(Operation &op) {
  bool hasBuffers =
      op.walk([](Operation *nested) {
          auto isBuffer = llvm::IsaPred<BaseMemRefType, ArenaType>;
          return WalkResult(
              success(llvm::none_of(nested->getOperandTypes(), isBuffer) &&
                      llvm::none_of(nested->getResultTypes(), isBuffer)));
        }).wasInterrupted();
  return !hasBuffers && !op.hasTrait<OpTrait::IsTerminator>();
}

Text::Text(ModuleOp module) {
  std::map<Fingerprint, unsigned> alphabet;
  unsigned numLetters = 0;
  module.walk([&](Block *block) {
    auto graph = block->getParent()->getParentOfType<GraphOp>();
    if (!graph || graph->getParentOp() != module ||
        !isa<GraphOp, IfOp, ForOp, WhileOp, ScanOp>(block->getParentOp()) ||
        block->getParentOp()->getParentOfType<KernelOp>())
      return;
    for (Operation &op : *block) {
      if (isSource(&op) && !op.hasTrait<OpTrait::IsTerminator>())
        continue;
      // A separator is a letter of its own. Each block ends in one.
      ops.push_back(isOutlinable(op) ? &op : nullptr);
      letters.push_back(
          ops.back() ? alphabet.try_emplace(getFingerprint(&op), numLetters)
                           .first->second
                     : numLetters);
      numLetters += letters.back() == numLetters;
    }
  });
}

/// Returns the ops that `count` calls and one subgraph save.
static int64_t getSaving(int64_t length, int64_t count) {
  return (count - 1) * length - count;
}

static SmallVector<Substring> findSubstrings(const Text &text,
                                             unsigned minOps) {
  SmallVector<Substring> substrings;
  llvm::SuffixTree tree(text.letters, /*OutlinerLeafDescendants=*/true);
  for (llvm::SuffixTree::RepeatedSubstring &found : tree) {
    if (found.Length < minOps)
      continue;
    llvm::sort(found.StartIndices);
    Substring substring{found.Length, {}};
    for (unsigned start : found.StartIndices)
      if (substring.starts.empty() ||
          start >= substring.starts.back() + found.Length)
        substring.starts.push_back(start);
    if (getSaving(found.Length, substring.starts.size()) > 0)
      substrings.push_back(std::move(substring));
  }
  llvm::sort(substrings, [](const Substring &a, const Substring &b) {
    auto rank = [](const Substring &s) {
      return std::tuple(-getSaving(s.length, s.starts.size()), s.length,
                        s.starts.front());
    };
    return rank(a) < rank(b);
  });
  return substrings;
}

/// Returns, for each use of a value in `run`, which of the run's results it is,
/// or zero if it comes from outside.
static SmallVector<unsigned> getWiring(const Run &run) {
  DenseMap<Value, unsigned> numbers;
  SmallVector<unsigned> wiring;
  for (Operation *op : run) {
    for (OpOperand *use : getOuterUses(op))
      wiring.push_back(numbers.lookup(use->get()));
    for (Value result : op->getResults())
      numbers.try_emplace(result, numbers.size() + 1);
  }
  return wiring;
}

SmallVector<Repeat> exg::findRepeats(ModuleOp module, unsigned minOps) {
  Text text(module);
  if (text.letters.empty())
    return {};
  // The ops of the chosen runs, with all that lie in them or around them.
  DenseSet<Operation *> taken;
  auto take = [&](Operation *op) {
    op->walk([&](Operation *nested) { taken.insert(nested); });
    while ((op = op->getParentOp()))
      taken.insert(op);
  };

  SmallVector<Repeat> repeats;
  for (const Substring &substring : findSubstrings(text, minOps)) {
    llvm::MapVector<SmallVector<unsigned>, Repeat,
                    std::map<SmallVector<unsigned>, unsigned>>
        byWiring;
    for (unsigned start : substring.starts) {
      ArrayRef<Operation *> ops =
          ArrayRef(text.ops).slice(start, substring.length);
      if (llvm::none_of(ops, [&](Operation *op) { return taken.contains(op); }))
        byWiring[getWiring(Run(ops))].emplace_back(ops);
    }
    for (Repeat &repeat : llvm::make_second_range(byWiring)) {
      if (getSaving(substring.length, repeat.size()) <= 0)
        continue;
      repeats.push_back(std::move(repeat));
      for (const Run &run : repeats.back())
        llvm::for_each(run, take);
    }
  }
  return repeats;
}
