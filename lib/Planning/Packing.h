//===- Packing.h - Placing buffers in one arena -----------------*- C++ -*-===//

#ifndef EXG_PLANNING_PACKING_H
#define EXG_PLANNING_PACKING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::exg::planning {

/// A buffer that is live during the times [start, end).
struct Buffer {
  int64_t start = 0;
  int64_t end = 0;
  int64_t size = 0;
  int64_t alignment = 1;
};

/// Offsets at which no two buffers that are live together overlap.
struct Packing {
  llvm::SmallVector<int64_t> offsets;
  /// The end of the highest buffer.
  int64_t size = 0;
};

/// Returns the most bytes live at once, which no packing can undercut.
int64_t getLowerBound(llvm::ArrayRef<Buffer> buffers);

/// Places the buffers best-fit in several orders and returns the smallest
/// result. It depends on nothing but `buffers`.
Packing pack(llvm::ArrayRef<Buffer> buffers);

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PACKING_H
