//===- ProductTiling.h - Deciding the tiles of a product --------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_PRODUCTTILING_H
#define EXG_CODEGEN_GPU_PRODUCTTILING_H

#include "CodeGen/GPU/Product.h"

namespace mlir::exg {

/// A block computes a tile of the results, and goes through the depth in steps.
struct ProductTiling {
  static ProductTiling choose(const Product &product);

  /// Counts the parts of a tile apart.
  Extent countTiles(const Product &product) const;
  /// Returns how many threads divide each step among them, so that a small tile
  /// occupies a whole block. Tensor cores have one.
  int64_t countSlices() const;

  int64_t rows, columns, depth;
  /// The part of the tile that one thread holds, or zero for tensor cores.
  int64_t threadRows = 0, threadColumns = 0;
  /// The blocks that share the depth of a tile. If there are several, each only
  /// stores its part.
  int64_t parts = 1;
  /// How many steps the loads are ahead of the products.
  int64_t stepsAhead = 1;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_PRODUCTTILING_H
