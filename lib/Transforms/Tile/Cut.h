//===- Cut.h - How the tensors of an op follow one loop ---------*- C++ -*-===//
//
// To *cut* an op along a loop is to run only some share of that loop. A tensor
// *follows* the loop if the op then needs just the same share of one of its
// dimensions. A tensor that the loop does not index stays *whole*:
//
//   y[i, j] += x[i, k] * w[k, j]     along i:  x and y follow, w stays whole
//
// If any tensor does neither, there is no cut. That is so for a window, as in
// x[i + k], whose shares overlap; a halo would be recorded beside the
// dimension.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_TILE_CUT_H
#define EXG_TRANSFORMS_TILE_CUT_H

#include "exg/IR/Ops.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::exg {

/// Where the share of a loop may lie.
enum class Share : uint8_t {
  Anywhere,
  /// At the start, so that packed weights may stay whole.
  First
};

struct Cut {
  /// Cuts a kernel on tensors, a reshape or a slice at a static place. `loop`
  /// is a dimension of the results or, beyond those, a loop of a kernel's
  /// reduction.
  static std::optional<Cut> find(Operation *op, unsigned loop,
                                 Share share = Share::Anywhere);

  /// Returns the dimension that all uses of the results of `op` follow, given
  /// the cuts of its users.
  static std::optional<unsigned>
  findWantedDim(Operation *op, const DenseMap<Operation *, Cut> &cuts);

  /// Returns the largest number of equal shares that every tensor allows.
  int64_t countShares(Operation *op) const;

  /// For each input, the dimension that follows.
  SmallVector<std::optional<unsigned>> inputDims;
  /// The same for the results, and for the tensors in a kernel's body.
  llvm::MapVector<Value, unsigned> dims;
};

/// An open extent is taken to be large. If a call has a small one, its loop
/// just has one tile.
int64_t getExtent(Value tensor, unsigned dim);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_TILE_CUT_H
