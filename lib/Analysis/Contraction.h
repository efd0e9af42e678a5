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
  /// A scalar in the body, which arithmetic makes from the inputs and indices.
  struct Factor {
    /// Returns nothing if `value` also comes from elsewhere.
    static std::optional<Factor> read(linalg::GenericOp op, Value value);

    Value value;
    /// The loops that it varies along.
    llvm::SmallBitVector loops;
    /// The tensors that it reads.
    SmallVector<OpOperand *, 2> inputs;
  };

  static std::optional<Contraction> find(Operation *op);

  bool isDepth(unsigned loop) const {
    return llvm::is_contained(nest.getReductionLoops(), loop);
  }
  /// Whether `value`, which is part of a factor or null, varies along `loop`.
  bool variesAlong(Value value, unsigned loop) const;
  bool variesAlongDepth(Value value) const;
  /// Returns the number of terms in each sum, unless that is open.
  std::optional<int64_t> countTerms() const;
  /// Whether the body does nothing but to multiply two inputs and to add.
  bool isPlainSumOfProducts() const;

  linalg::GenericOp op;
  LoopNest nest;
  /// The inputs that vary along the depth.
  SmallVector<OpOperand *, 2> reducedInputs = {};
  /// Null, and without factors, unless the result is a sum of products.
  Operation *multiplication = nullptr;
  SmallVector<Factor, 2> factors = {};
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_CONTRACTION_H
