//===- RegisterTiling.h - A contraction as a CPU computes it ----*- C++ -*-===//
//
// Layout assignment and code generation both ask here, so the panels that the
// one packs are as wide as the register tiles of the other.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_REGISTERTILING_H
#define EXG_ANALYSIS_REGISTERTILING_H

#include "Analysis/Contraction.h"
#include "Target/Target.h"

namespace mlir::exg {

/// The block of results that a matrix product accumulates in registers.
struct RegisterTile {
  int64_t rows;
  int64_t columns;
};

/// A contraction read as `result[row, column] += f(data[row, k], weights[k,
/// column])`, where rows and `k` may span several loops.
struct RegisterTiling {
  /// Returns the reading of `op` that suits vectors along the columns best. It
  /// does not take `excluded` for the weights.
  static std::optional<RegisterTiling> choose(Operation *op,
                                              const TargetDescription &target,
                                              OpOperand *excluded = nullptr);

  /// Whether neighbouring columns of the weights are neighbours in memory.
  bool hasContiguousColumns() const;
  /// Whether the weights are stored as panels, each as wide as the tile.
  bool isPacked() const;

  OpOperand *weights;
  AffineMap weightsMap;
  unsigned columnLoop;
  /// The parallel loops that the weights do not depend on.
  SmallVector<unsigned> rowLoops;
  int64_t columns;
  int64_t rows;
  RegisterTile tile;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_REGISTERTILING_H
