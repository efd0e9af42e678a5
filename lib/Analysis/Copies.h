//===- Copies.h - The copies of a bufferized module -------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_COPIES_H
#define EXG_ANALYSIS_COPIES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// An op that only moves data.
struct CopySite {
  Operation *op;
  /// The most that it moves, if that has a bound.
  std::optional<int64_t> bytes;
  /// The most loops around it, those in callers included.
  int64_t loopDepth;
  StringRef reason;
};

/// Returns the copies of callers before those of their callees.
SmallVector<CopySite> listCopies(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_COPIES_H
