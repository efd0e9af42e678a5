//===- Cycles.h - Loops, also of blocks that jump ---------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_CYCLES_H
#define EXG_ANALYSIS_CYCLES_H

#include "mlir/IR/Operation.h"

namespace mlir::exg {

/// Looks at each region when it is first asked about. The jumps must not change
/// afterwards.
class Cycles {
public:
  /// Returns the number of loops around `op` in its function. All the cycles
  /// among the blocks of one region count as one.
  int64_t getLoopDepth(Operation *op) const;

  /// Returns the first block, in the order of the text, that is `block` or can
  /// be reached from it.
  Block *getEarliestReached(Block *block) const {
    return lookup(block).earliest;
  }

private:
  struct Facts {
    Block *earliest;
    bool isInCycle;
  };
  Facts lookup(Block *block) const;
  void analyze(Region &region) const;

  mutable DenseMap<Block *, Facts> facts;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CYCLES_H
