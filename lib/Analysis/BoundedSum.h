//===- BoundedSum.h - Linear sums of bounded integers -----------*- C++ -*-===//

#ifndef EXG_ANALYSIS_BOUNDEDSUM_H
#define EXG_ANALYSIS_BOUNDEDSUM_H

#include "llvm/ADT/SmallVector.h"

namespace mlir::exg {

/// A sum of multiples of integers that each lie in a range. Whether two strided
/// regions meet is a question about one.
class BoundedSum {
public:
  /// Adds `factor * x` for a new unknown `x` in [min, max].
  void add(int64_t factor, int64_t min, int64_t max);

  /// Whether some choice of the unknowns gives `value`. The problem is NP-hard,
  /// so the answer is also yes when a short search does not settle it.
  bool mayEqual(int64_t value) const;

private:
  /// `factor * x` for a positive factor and `x` in [0, bound].
  struct Summand {
    int64_t factor;
    int64_t bound;
  };
  static bool search(llvm::ArrayRef<Summand> summands, int64_t value,
                     int &budget);

  int64_t least = 0;
  llvm::SmallVector<Summand, 8> summands;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_BOUNDEDSUM_H
