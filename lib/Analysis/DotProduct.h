//===- DotProduct.h - Products that suit dot instructions -------*- C++ -*-===//
//
// A dot instruction multiplies four pairs of bytes, a *quad*, for each lane,
// and adds the products to that lane's `i32`. Two kinds of contraction can use
// it:
//
//   sum of extend(data) * extend(weights)                            in i32
//   sum of (data * scale) * ((weights - zero point) * scale)         in f32
//
// In the second, the scales and the zero point stay the same for a *block* of
// terms. A block is summed in integers, and then scaled.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_DOTPRODUCT_H
#define EXG_ANALYSIS_DOTPRODUCT_H

#include "Analysis/Contraction.h"
#include "Analysis/Quantized.h"
#include "Target/Target.h"

namespace mlir::exg {

constexpr int64_t kQuad = 4;

struct DotProduct {
  /// A factor whose integer is a byte, and the one tensor that this comes from.
  struct Side : Quantized {
    OpOperand *input;
  };

  /// Reads `contraction` with `weights` as the side that varies from lane to
  /// lane. Their signs need not suit the target yet.
  static std::optional<DotProduct> find(const Contraction &contraction,
                                        OpOperand *weights);

  bool isScaled() const { return data.extended.getType() != sumType; }
  /// Whether the instructions of `target` take the weights as they are.
  bool suitsSigns(const TargetDescription &target) const;

  Side data, weights;
  Type sumType;
  /// The loop that the quads lie along.
  unsigned loop;
  /// So many of the outer reduction loops count the blocks.
  unsigned numBlockLoops;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_DOTPRODUCT_H
