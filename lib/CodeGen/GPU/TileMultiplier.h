//===- TileMultiplier.h - Multiplying tiles in shared memory ----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_TILEMULTIPLIER_H
#define EXG_CODEGEN_GPU_TILEMULTIPLIER_H

#include "CodeGen/Elements/FlatBuffer.h"
#include "CodeGen/GPU/BlockBuilder.h"
#include "CodeGen/GPU/ProductTiling.h"

namespace mlir::exg {

/// One factor of a product in shared memory: a copy for the step being
/// multiplied, and one for each that is being loaded.
struct SharedTile {
  /// Returns the indices of an element in `memory`.
  SmallVector<Index, 3> locate(const Index &copy, const Index &own,
                               const Index &depth) const {
    if (isDepthLast)
      return {copy, own, depth};
    return {copy, depth, own};
  }

  Value memory;
  FlatBuffer buffer;
  bool isDepthLast;
};

/// Keeps the sums of a block's tile in the registers of its threads.
class TileMultiplier {
public:
  using Values = BlockBuilder::Values;

  static std::unique_ptr<TileMultiplier>
  onRegisters(BlockBuilder &block, const ProductTiling &tiling, Type element);
  static std::unique_ptr<TileMultiplier>
  onTensorCores(BlockBuilder &block, const ProductTiling &tiling,
                const Product &product);
  virtual ~TileMultiplier() = default;

  virtual Values buildZeros() = 0;
  /// Adds the products of one step to `sums`.
  virtual Values multiply(const SharedTile &left, const SharedTile &right,
                          const Index &copy, ValueRange sums) = 0;
  /// `results` is indexed by slice, row and column.
  virtual void store(ValueRange sums, const FlatBuffer &results) = 0;
};

/// Returns `count` times the zero of `type`.
BlockBuilder::Values buildZeros(BlockBuilder &block, Type type, int64_t count);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_TILEMULTIPLIER_H
