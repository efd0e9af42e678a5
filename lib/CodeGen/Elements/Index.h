//===- Index.h - Indices as linear forms ------------------------*- C++ -*-===//
//
// The emitter keeps an index symbolic until it is needed as a value. That shows
// whether the lanes of a vector are neighbours in memory, and lets the known
// ranges of the loops remove the divisions of packed layouts.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_ELEMENTS_INDEX_H
#define EXG_CODEGEN_ELEMENTS_INDEX_H

#include "Analysis/Extent.h"
#include "IR/Sizes.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// `constant + laneStride * lane + sum of coefficient * value`.
struct Index {
  struct Term {
    /// An `index`, or a vector of them if it differs from lane to lane.
    Value value;
    int64_t coefficient;
    /// The value lies in [0, extent).
    int64_t extent;
  };

  Index(int64_t constant = 0) : constant(constant) {}
  /// The extent of a value of which only a call knows the range.
  static constexpr int64_t kOpen = kMaxBufferBytes;

  static Index of(Value value, int64_t extent = kOpen);
  static Index lane();

  Index operator+(const Index &other) const;
  Index operator*(int64_t factor) const;

  /// Returns the index in one lane. It must not be irregular.
  Index atLane(int64_t lane) const;

  /// Joins each quotient and remainder that add up to their dividend again.
  Index undoDivisions() const;

  bool isConstant() const { return terms.empty() && laneStride == 0; }
  /// Whether the lanes differ by something other than `laneStride`.
  bool isIrregular() const;
  bool isUniform() const { return laneStride == 0 && !isIrregular(); }

  /// Returns a number that divides the index in the first lane; zero if that is
  /// zero.
  int64_t getKnownDivisor() const;

  int64_t constant;
  int64_t laneStride = 0;
  SmallVector<Term, 4> terms;
};

/// An index for each dimension of a kernel's space.
using Point = SmallVector<Index>;

/// Returns the scalar or vector type of `like` with `element` as its elements.
inline Type withElement(Value like, Type element) {
  auto vector = dyn_cast<VectorType>(like.getType());
  return vector ? vector.clone(element) : element;
}

/// Builds scalars, and vectors with a given number of lanes.
class LaneBuilder {
public:
  LaneBuilder(OpBuilder &builder, Location loc, int64_t lanes,
              Value mask = nullptr)
      : builder(builder), loc(loc), lanes(lanes), mask(mask) {}

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }
  VectorType getVectorType(Type element) const {
    return VectorType::get(lanes, element);
  }
  /// Returns the indices of the elements of the vector with that number.
  Index getLanesOf(const Index &vector) const {
    return lanes == 1 ? vector : vector * lanes + Index::lane();
  }
  /// Returns `value` as a vector.
  Value broadcast(Value value);

  /// Returns the least and the greatest value of `index`.
  std::pair<int64_t, int64_t> getRange(const Index &index) const;
  /// Returns the quotient, rounded down, and the remainder.
  std::pair<Index, Index> divide(const Index &index, int64_t divisor);
  /// `index` must not be negative, nor `divisor` zero.
  std::pair<Index, Index> divide(const Index &index, const Extent &divisor);
  /// Returns `index` modulo `length`, with any division outside the inner
  /// loops.
  Index wrap(const Index &index, int64_t length);
  /// `factor` is a constant, or else one value.
  Index multiply(const Index &index, const Index &factor);
  Index evaluate(const Extent &extent);
  Index evaluate(AffineExpr expr, ArrayRef<Index> dims);
  /// Sets `dims` of `point` to their place at `flat`, the last varying fastest.
  void delinearize(Index flat, ArrayRef<unsigned> dims,
                   ArrayRef<Extent> extents, Point &point);

  /// Builds the part of `index` that is the same in all lanes.
  Value buildUniformPart(const Index &index);
  /// Builds the rest of `index`, as a vector.
  Value buildLanePart(const Index &index);
  /// Builds `index`; as a scalar if it is uniform.
  Value build(const Index &index);

  OpBuilder &builder;
  Location loc;
  int64_t lanes;
  /// If it is set, only these lanes load and store. The first is among them.
  Value mask;

private:
  Value buildConstant(Type type, int64_t value);
  Value buildScaled(Value value, int64_t coefficient);
  /// Divides at run time. `index` must not be negative.
  std::pair<Index, Index> buildDivision(const Index &index, int64_t divisor);
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_INDEX_H
