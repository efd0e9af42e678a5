//===- BufferAliases.h - Buffers and what may refer to them -----*- C++ -*-===//

#ifndef EXG_ANALYSIS_BUFFERALIASES_H
#define EXG_ANALYSIS_BUFFERALIASES_H

#include "IR/Values.h"
#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Follows the buffers of a function through views, selections, branches, loops
/// and calls. A *root* is a memref that is not known to come from another: an
/// allocation, an argument, a global, or the result of an unknown op.
class BufferAliases {
public:
  struct Root {
    Value value;
    /// The root itself first.
    SmallVector<Value> aliases = {};
    /// The ops that use an alias, other than to form another or to free it.
    SmallVector<Operation *> accesses = {};
    SmallVector<Operation *, 0> deallocations = {};
    /// An op after which there may be further aliases, if there is one.
    Operation *escape = nullptr;
  };

  /// The worst that a callee may do with an operand, beyond reading and writing
  /// it.
  enum class Fate { Used, Returned, Kept };
  using FateOf = function_ref<Fate(OpOperand &)>;
  /// Whether the result of a call is known to be no operand.
  using IsNew = function_ref<bool(OpResult)>;

  /// Without `fateOf`, a callee may return any operand, but keeps none.
  explicit BufferAliases(Operation *function, FateOf fateOf = nullptr,
                         IsNew isNew = nullptr);

  ArrayRef<Root> getRoots() const { return roots; }
  /// Returns the positions of the roots that `buffer` may be part of.
  ArrayRef<unsigned> getRootsOf(Value buffer) const {
    auto found = rootsOf.find(buffer);
    return found == rootsOf.end() ? ArrayRef<unsigned>() : found->second;
  }
  /// Whether the buffers `a` and `b` may be parts of the same storage.
  bool mayShareStorage(Value a, Value b) const;

private:
  void trace(Value value, FateOf fateOf, IsNew isNew);

  /// The caller of an entry point passes storage that does not overlap.
  bool isEntry;
  std::vector<Root> roots;
  DenseMap<Value, SmallVector<unsigned, 1>> rootsOf;
  /// Where the operands of branches and loops go.
  DenseMap<OpOperand *, SmallVector<Value, 2>> channels;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BUFFERALIASES_H
