//===- RowGroups.h - Kernels that work on the same rows ---------*- C++ -*-===//
//
// A softmax or a norm is several kernels: reductions along rows, and
// elementwise ones between them. If no row depends on another, one launch does
// them all, with some rows for each block and a barrier between kernels.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_ROWGROUPS_H
#define EXG_CODEGEN_GPU_ROWGROUPS_H

#include "CodeGen/GPU/ItemMapping.h"

namespace mlir::exg {

struct RowGroup {
  /// Two or more of one block, with no other access to memory between them.
  SmallVector<KernelOp> kernels;
  Grid grid;
};

/// Returns groups of the kernels of `graph` that are in value form and not in
/// `excluded`.
SmallVector<RowGroup> findRowGroups(GraphOp graph,
                                    const DenseSet<Operation *> &excluded,
                                    Alignments &alignments);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_ROWGROUPS_H
