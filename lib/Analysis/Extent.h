//===- Extent.h - A size, as an expression of others ------------*- C++ -*-===//
//
// An *extent* is a polynomial over *atoms*. An atom is a *leaf*, which is a
// value or a dimension that nothing more is known of, or a function of two
// extents:
//
//   2 * batch * (min(length, 512) floordiv 2) + 1
//
// Extents are kept in a normal form, so most that are equal compare equal.
// Those that compare equal always are. Shapes.h reads extents from the IR.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_EXTENT_H
#define EXG_ANALYSIS_EXTENT_H

#include "mlir/IR/Value.h"
#include <memory>
#include <optional>

namespace mlir::exg {

class Extent {
public:
  struct Atom;
  using AtomRef = std::shared_ptr<const Atom>;

  struct Term {
    int64_t coefficient;
    SmallVector<AtomRef, 2> factors;
  };

  /// An `index`, or else dimension `dim` of a tensor or buffer.
  struct Leaf {
    bool operator==(const Leaf &other) const {
      return value == other.value && dim == other.dim;
    }

    Value value;
    std::optional<unsigned> dim = std::nullopt;
  };

  Extent(int64_t constant = 0) : constant(constant) {}
  static Extent of(Leaf leaf);
  static Extent of(AtomRef atom);

  friend Extent operator+(Extent a, const Extent &b) { return a += b; }
  friend Extent operator-(Extent a, const Extent &b) { return a += b * -1; }
  friend Extent operator*(const Extent &a, const Extent &b) {
    return a.multiply(b);
  }
  Extent &operator+=(const Extent &other);
  /// These take a divisor below one for one, so that they cannot fail.
  Extent floorDiv(const Extent &divisor) const;
  Extent ceilDiv(const Extent &divisor) const;
  static Extent min(const Extent &a, const Extent &b);
  static Extent max(const Extent &a, const Extent &b);
  /// Returns `target` where `own` is one, and else `own`, as broadcasting does.
  static Extent stretch(const Extent &own, const Extent &target);

  bool operator==(const Extent &other) const;
  bool operator!=(const Extent &other) const { return !(*this == other); }
  /// Whether it is proved never to be negative.
  bool isNatural() const;

  std::optional<int64_t> getConstant() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  /// Returns the extent as a type has it: a constant, or else dynamic.
  int64_t getStatic() const;
  /// Returns null unless it is one atom and no more.
  const Atom *getAtom() const;
  ArrayRef<Term> getTerms() const { return terms; }
  int64_t getOffset() const { return constant; }
  /// Counts the atoms that writing it out takes.
  size_t countAtoms() const;

  Extent substitute(function_ref<Extent(Leaf)> replace) const;
  bool allLeaves(function_ref<bool(Leaf)> holds) const;
  /// Writes it with the names of the open dimensions, and `?` for other leaves.
  std::string str() const;

private:
  Extent multiply(const Extent &other) const;
  void add(const Term &term);
  bool isNatural(unsigned depth) const;

  int64_t constant;
  SmallVector<Term, 0> terms;
};

struct Extent::Atom {
  enum class Kind : uint8_t { Leaf, FloorDiv, Min, Max, Stretch };

  bool operator==(const Atom &other) const;
  /// Applies the function of the atom to other operands.
  Extent apply(const Extent &a, const Extent &b) const;

  Kind kind;
  bool isNatural;
  Leaf leaf = {};
  Extent lhs = 0, rhs = 0;
  /// Equal atoms have the same. It keeps a comparison linear in their size.
  size_t hash = 0;
};

/// The extent of each dimension.
using Extents = SmallVector<Extent>;

inline Extents toExtents(ArrayRef<int64_t> shape) { return Extents(shape); }

Extent multiplyAll(ArrayRef<Extent> extents);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_EXTENT_H
