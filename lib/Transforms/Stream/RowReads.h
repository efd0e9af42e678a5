//===- RowReads.h - The rows that a trip of a kernel reads ------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_STREAM_ROWREADS_H
#define EXG_TRANSFORMS_STREAM_ROWREADS_H

#include "Analysis/KernelSpace.h"
#include "Transforms/Tile/Rows.h"

namespace mlir::exg {

/// How one loop of a kernel moves through the tensor that an input is a view
/// of.
struct RowRead {
  /// Returns nothing unless each trip reads a few rows, at an even pace.
  static std::optional<RowRead> find(KernelOp kernel, const KernelSpace &space,
                                     unsigned loop, unsigned input);

  unsigned input;
  Value source;
  /// Those of the first trip. Past a pad, they may lie outside.
  Rows rows;
  /// The views, from `source` on, each with the dimension that has the rows.
  SmallVector<std::pair<Operation *, unsigned>, 0> views = {};
  /// Whether the views leave each row its number, and so apply to a ring too.
  bool keepsRows = true;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_STREAM_ROWREADS_H
