//===- ValueNames.h - Naming values in pass options -------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_SUBGRAPHS_VALUENAMES_H
#define EXG_TRANSFORMS_SUBGRAPHS_VALUENAMES_H

#include "exg/IR/Ops.h"
#include "mlir/IR/AsmState.h"

namespace mlir::exg {

/// The values of one graph, by the name that they are printed with, as in `%3`,
/// and by the name of their location, as in `hidden` or `hidden#1`.
class ValueNames {
public:
  /// Fails, with a diagnostic, if `module` has no graph called `name`.
  static FailureOr<GraphOp> findGraph(ModuleOp module, StringRef name);

  explicit ValueNames(GraphOp graph);

  /// Fails, with a diagnostic, on a name that is not that of exactly one value.
  FailureOr<SmallVector<Value>> find(ArrayRef<std::string> names) const;

  /// Returns the name of the location of `value`, or else its printed name.
  std::string getName(Value value);

private:
  std::string getPrintedName(Value value);

  GraphOp graph;
  AsmState state;
  llvm::StringMap<SmallVector<Value, 1>> values;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_SUBGRAPHS_VALUENAMES_H
