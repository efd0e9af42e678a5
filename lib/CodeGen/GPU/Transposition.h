//===- Transposition.h - Tiles for inputs in another order ------*- C++ -*-===//
//
// If an input and the output have their neighbours along different dimensions,
// no mapping of threads to elements suits both. A block then takes a tile that
// is long enough in each one's order. It reads the input in that input's order
// into shared memory, and goes on in the order of the output.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_TRANSPOSITION_H
#define EXG_CODEGEN_GPU_TRANSPOSITION_H

#include "CodeGen/Elements/KernelWork.h"

namespace mlir::exg {

struct Transposition {
  /// The dimensions of the space, from the farthest apart in memory to the
  /// nearest.
  using Order = SmallVector<unsigned>;

  struct Input {
    TensorAccess access;
    Order order;
  };

  /// Returns nothing if `work` has a reduction, or loads well as it is.
  static std::optional<Transposition> find(const KernelWork &work);

  Extent countTiles(const KernelSpace &space) const;

  SmallVector<Input, 1> inputs;
  Order order;
  /// The extents of a tile.
  SmallVector<int64_t> tile;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_TRANSPOSITION_H
