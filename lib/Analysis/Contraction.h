//===- Contraction.h - Reductions that combine several inputs ---*- C++ -*-===//
//
// The one place that recognizes a product. A *contraction* is a reduction in
// which at least two inputs vary along the reduced loops, its *depth*:
//
//   result[i, j] += f(a[i, k], b[k, j])
//
// Matrix products and convolutions of any rank and layout are such, and so is a
// sum of distances. Others add a reading of their own to this description:
// `Convolution` finds the window, `RegisterTiling` the rows and columns of a
// CPU, and the GPU's `Product` the sides of its tiles.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_CONTRACTION_H
#define EXG_ANALYSIS_CONTRACTION_H

#include "Analysis/Indexing.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::exg {

struct Contraction {
  /// An operand of the multiplication, which arithmetic makes from the inputs.
  struct Factor {
    /// A value in the body.
    Value value;
    /// The loops that it varies along.
    llvm::SmallBitVector loops;
  };

  static std::optional<Contraction> find(Operation *op);

  bool isDepth(unsigned loop) const {
    return llvm::is_contained(nest.getReductionLoops(), loop);
  }
  /// Whether the body does nothing but to multiply two inputs and to add.
  bool isPlainSumOfProducts() const;

  linalg::GenericOp op;
  LoopNest nest;
  /// The inputs that vary along the depth.
  SmallVector<OpOperand *, 2> reducedInputs = {};
  /// Two if the result is a sum of products, and else none. Half floats that
  /// the body widens to f32 are given as they were before.
  SmallVector<Factor, 2> factors = {};
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CONTRACTION_H
