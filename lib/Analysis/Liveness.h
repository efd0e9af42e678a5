//===- Liveness.h - When a buffer holds something ---------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_LIVENESS_H
#define EXG_ANALYSIS_LIVENESS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// The steps [start, end), counting the ops of a graph in textual order.
struct LiveRange {
  int64_t start = 0;
  int64_t end = 0;
};

/// A buffer lives from its first access to its last, through any view. One
/// that a loop uses but does not allocate lives through the whole loop. The
/// arms of a branch are counted one after the other, so their buffers can share
/// space.
class Liveness {
public:
  explicit Liveness(Operation *graph);

  /// `allocation` must not escape.
  LiveRange getRange(Value allocation) const;

private:
  /// The steps that each op spans with its regions.
  DenseMap<Operation *, LiveRange> spans;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_LIVENESS_H
