//===- VariableWrites.h - Where variables may change ------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_VARIABLEWRITES_H
#define EXG_ANALYSIS_VARIABLEWRITES_H

#include "Analysis/Calls.h"

namespace mlir::exg {

/// The writes to the mutable globals of a bufferized module, through any alias.
/// An argument counts as each variable that some call passes for it.
class VariableWrites {
public:
  using Names = llvm::SmallSetVector<StringAttr, 2>;

  VariableWrites(ModuleOp module, const Calls &calls);

  /// Returns the ops that write, apart from calls of graphs with a body.
  ArrayRef<Operation *> getWriters() const { return writers; }
  /// Returns the variables that `op` may write, in its regions and callees too.
  Names getWrittenBy(Operation *op) const { return written.lookup(op); }

private:
  void noteWrite(Operation *op, const Names &variables);

  SmallVector<Operation *> writers;
  DenseMap<Operation *, Names> written;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_VARIABLEWRITES_H
