//===- ItemMapping.h - Deciding which thread computes what ------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_ITEMMAPPING_H
#define EXG_CODEGEN_GPU_ITEMMAPPING_H

#include "CodeGen/GPU/Alignment.h"
#include "CodeGen/GPU/Grid.h"

namespace mlir::exg {

/// How threads share a kernel that has no tiles. An *item* is `lanes`
/// neighbouring results. Each block takes a contiguous run of items, in as many
/// passes as it needs.
struct ItemMapping {
  /// The blocks of `grid`, if there is one, get equal shares of the results.
  static ItemMapping choose(const KernelWork &work, Alignments &alignments,
                            const std::optional<Grid> &grid);
  /// Maps the launch that combines the `parts` of each result, and goes on from
  /// there.
  static ItemMapping chooseForParts(const KernelWork &work, int64_t parts);

  int64_t getItemsPerPass() const { return grid.threads / sharers; }

  Grid grid;
  int64_t lanes = 1;
  int64_t items;
  int64_t itemsPerBlock;

  /// The trips of the reduction, each over `stepLanes` neighbouring terms.
  int64_t steps = 1;
  int64_t stepLanes = 1;
  /// The threads that share the steps of one item, and how far apart they are.
  /// Both are powers of two.
  int64_t sharers = 1;
  int64_t sharerStride = 1;
  /// The blocks that share the steps of one item. If there are several, each
  /// only stores its part.
  int64_t parts = 1;

  /// Where these are open, the numbers above are typical ones. The grid
  /// strides over open items.
  Extent exactItems = 0, exactSteps = 0;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_ITEMMAPPING_H
