//===- EntrySizes.h - Sizes that are computed on entry ----------*- C++ -*-===//
//
// An allocation without a bound can still be planned if its capacity is known
// on entry. But the arena then asks for that memory whether or not the
// allocation runs. Sizes that follow from shapes are those of buffers that
// exist. A scalar argument may be anything, though, if a test keeps it from
// being used. So such a size counts as zero unless its allocation runs, and
// that too must be known.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_PLAN_ENTRYSIZES_H
#define EXG_TRANSFORMS_PLAN_ENTRYSIZES_H

#include "Analysis/Extent.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

struct EntrySize {
  static std::optional<EntrySize> find(memref::AllocOp alloc);

  /// Builds the bytes, as a multiple of `kStorageAlignment`.
  Extent build(OpBuilder &builder, Location loc) const;

  Extent bytes;
  /// The values that these conditions must have for the allocation to run.
  SmallVector<std::pair<Value, bool>> conditions;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_ENTRYSIZES_H
