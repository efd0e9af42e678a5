//===- StridedRegion.h - Elements of a buffer -------------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_STRIDEDREGION_H
#define EXG_ANALYSIS_STRIDEDREGION_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::exg {

/// The elements `offset + terms + i0 * stride0 + i1 * stride1 + ...` of a dense
/// buffer, in the order that a view lists them. A term stands for an offset
/// that is known only at run time.
class StridedRegion {
public:
  struct Dim {
    int64_t size;
    int64_t stride;
  };
  /// `stride * symbol`, where the symbol lies in [min, max].
  struct Term {
    Value symbol;
    int64_t stride;
    int64_t min;
    int64_t max;
  };
  /// The `length` numbers from `first` on.
  struct Span {
    int64_t first;
    int64_t length;
  };

  /// Returns all of a buffer with a static `shape`.
  static StridedRegion getDense(ArrayRef<int64_t> shape);

  /// The views of this view. They are absent where no strided region is exact.
  /// Run-time offsets are taken to be in bounds.
  std::optional<StridedRegion> slice(ArrayRef<OpFoldResult> offsets,
                                     ArrayRef<int64_t> sizes,
                                     ArrayRef<int64_t> strides) const;
  std::optional<StridedRegion> reshape(ArrayRef<int64_t> shape) const;
  StridedRegion permute(ArrayRef<int64_t> permutation) const;
  /// Returns `part` of a dense buffer that starts where this region does.
  StridedRegion locate(StridedRegion part) const;

  /// Returns the union over all values of the symbols that `varies` selects.
  StridedRegion widen(function_ref<bool(Value)> varies) const;

  ArrayRef<Dim> getDims() const { return dims; }
  int64_t getNumElements() const;
  /// Whether the view lists consecutive elements in order.
  bool isContiguous() const;
  /// Whether it lists all of a buffer of `size` elements in order.
  bool isAllOf(int64_t size) const;
  /// Returns a span that holds every element modulo `modulus`, or every element
  /// itself if that is zero.
  Span project(int64_t modulus) const;

  /// These assume that a symbol has the same value in both regions. When in
  /// doubt, they answer what is safe: different, not contained, overlapping.
  bool isSameView(const StridedRegion &other) const;
  bool isSameOrDisjoint(const StridedRegion &other) const;
  bool contains(const StridedRegion &other) const;
  bool mayOverlap(const StridedRegion &other) const;

  /// Prints as in `4 + 8 * ? + [2 x 8, 3 x 1]`, with each size and stride.
  void print(raw_ostream &os) const;

private:
  void addTerm(Term term);
  /// Returns the dimensions with more than one element, neighbours merged.
  SmallVector<Dim> getMergedDims() const;

  int64_t offset = 0;
  SmallVector<Dim, 3> dims;
  SmallVector<Term, 0> terms;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_STRIDEDREGION_H
