//===- RegisterTiling.h - A contraction as a CPU computes it ----*- C++ -*-===//
//
// Layout assignment and code generation both ask here, so the panels that the
// one packs are as wide as the register tiles of the other.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_REGISTERTILING_H
#define EXG_ANALYSIS_REGISTERTILING_H

#include "Analysis/DotProduct.h"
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

  /// Whether neighbouring columns of the weights, or their quads, are
  /// neighbours in memory.
  bool hasContiguousColumns() const;
  /// Whether the weights and their parameters are stored as panels, each as
  /// wide as the tile.
  bool isPacked() const;

  OpOperand *weights;
  AffineMap weightsMap;
  /// The scales and zero points that differ from column to column.
  SmallVector<OpOperand *, 2> parameters;
  unsigned columnLoop;
  /// The parallel loops that the weights do not depend on.
  SmallVector<unsigned> rowLoops;
  int64_t columns;
  int64_t rows;
  RegisterTile tile;
  /// Set if the target's dot instructions can compute the product once the
  /// weights are packed, which are then in quads.
  std::optional<DotProduct> dot;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_REGISTERTILING_H
