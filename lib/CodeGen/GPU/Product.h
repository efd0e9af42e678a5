//===- Product.h - Reductions that are sums of products ---------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_PRODUCT_H
#define EXG_CODEGEN_GPU_PRODUCT_H

#include "CodeGen/GPU/Alignment.h"

namespace mlir::exg {

/// Some dimensions of a kernel's space as one range, the last varying fastest.
struct FlatDims {
  SmallVector<unsigned> dims;
  /// Where `exact` is open, `extent` is a typical value of it.
  int64_t extent = 1;
  Extent exact = 1;
};

/// The contraction of a kernel as `sum[batch, row, column] += left[batch, row,
/// depth] * right[batch, depth, column]`. A convolution is one whose left
/// factor gathers windows.
struct Product {
  struct Factor {
    /// A value in the reduction's body. For tensor cores it is not widened yet.
    Value value;
    bool isUnsigned = false;
    /// The rows or the columns.
    FlatDims own;
    /// Whether neighbours in memory lie along the depth rather than `own`.
    bool liesAlongDepth = false;
    /// How many of those a thread loads at once.
    int64_t lanes = 1;
  };

  /// Returns nothing for a product that is too thin in every call.
  static std::optional<Product> find(const KernelWork &work,
                                     Alignments &alignments);

  /// Fewer rows or columns are not worth tiles. A long depth makes up for idle
  /// threads, since items would load each factor several times.
  int64_t getMinSide() const { return depth.extent < 256 ? 16 : 4; }

  /// Whether the factors are f16 or bf16 with sums in f32, or i8 with sums in
  /// i32.
  bool usesTensorCores() const;
  Type getFactorType() const { return left.value.getType(); }
  Type getSumType() const;

  /// The columns hold the last dimension of the results that the rows lack.
  Factor left, right;
  FlatDims batch, depth;
  /// The neighbouring columns that a thread stores at once.
  int64_t resultLanes = 1;
  /// Whether the factors are bytes that the body extends to i32.
  bool multipliesBytes = false;
  /// Whether several blocks may each sum a part of the depth.
  bool canSplit = false;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_PRODUCT_H
