//===- Summary.h - What a call does to buffers ------------------*- C++ -*-===//
//
// A *summary* says which parts of its arguments and which variables a function
// reads and modifies, and where its results lie. Callers are bufferized from
// that alone. An *output* is an added argument, to which a result is written.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_SUMMARY_H
#define EXG_TRANSFORMS_BUFFERIZE_SUMMARY_H

#include "Analysis/Calls.h"
#include "Analysis/StridedRegion.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::exg {

/// What an op needs of the layout of a buffer, from least to most.
enum class Layout : uint8_t { Any, Contiguous, Unchanged };

/// All that the callers of a bufferized function need to know of it.
struct Summary {
  struct Argument {
    /// What it was: anything else than a tensor is left as it is.
    enum class Kind { Other, Input, Output };
    Kind kind = Kind::Other;

    bool isRead = false;
    bool isModified = false;
    /// The regions concerned, unless they are the whole.
    std::optional<StridedRegion> read, modified;
    /// Whether it gets aliases that the summary does not tell.
    bool escapes = false;
    /// The slices that the function could also take.
    Layout layout = Layout::Unchanged;
    /// The inputs that an output may share its buffer with.
    SmallVector<int64_t, 0> sharers;
  };

  FunctionType type;
  SmallVector<Argument> arguments;
  /// The results that are new buffers.
  llvm::BitVector isNewResult;

  /// The variables that it uses, and whether it writes them.
  llvm::MapVector<memref::GlobalOp, bool> variables;
  bool mayWriteAnyVariable = false;
  /// Whether it has effects on anything but arguments and variables.
  bool hasEffects = false;

  /// The views that give the results of the function on tensors. The block's
  /// arguments stand for the operands of a call, and then for its results.
  std::unique_ptr<Block> views = std::make_unique<Block>();
  SmallVector<Value> results;
};

/// The summaries of the functions of a module, by name.
class Summaries {
public:
  void insert(StringAttr name, Summary summary) {
    summaries[name] = std::make_unique<Summary>(std::move(summary));
  }
  const Summary *lookup(StringAttr name) const {
    auto found = summaries.find(name);
    return found == summaries.end() ? nullptr : found->second.get();
  }
  /// Returns null unless `op` calls a function that has a summary.
  const Summary *lookupCallee(Operation *op) const {
    StringAttr name = getCalleeName(op);
    return name ? lookup(name) : nullptr;
  }

private:
  DenseMap<StringAttr, std::unique_ptr<Summary>> summaries;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_SUMMARY_H
