//===- Shelves.h - An arena whose size is computed on entry -----*- C++ -*-===//

#ifndef EXG_TRANSFORMS_PLAN_SHELVES_H
#define EXG_TRANSFORMS_PLAN_SHELVES_H

#include "Planning/Stacking.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::exg {

/// Returns the sizes at which to pack `allocs`, whose pieces `buffers` have.
SmallVector<planning::Sample> takeSamples(ArrayRef<memref::AllocOp> allocs,
                                          ArrayRef<planning::Buffer> buffers);

/// Builds an open arena, and replaces each of `allocs` by a slot on a shelf.
/// Each is static or else a `memref<?xi8>`, whose size precedes `rewriter`.
void buildShelves(RewriterBase &rewriter, Location loc, Attribute space,
                  ArrayRef<memref::AllocOp> allocs,
                  const planning::Stacking &stacking);

/// The arithmetic that places the shelves of an arena.
struct ShelfPlaces {
  /// `getBytes` gives the value to use for the size of a shelf.
  ShelfPlaces(OpBuilder &builder, ArenaOp arena,
              function_ref<Value(Value)> getBytes = llvm::identity());

  /// Replaces each slot by a view of `storage`, and erases the shelves.
  void replaceSlots(Value storage) const;

  SmallVector<std::pair<ShelfOp, Value>> starts;
  Value end;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_PLAN_SHELVES_H
