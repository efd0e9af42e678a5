//===- Extent.cpp - A size, as an expression of others --------------------===//

#include "Analysis/Extent.h"

#include "Analysis/Bounds.h"
#include "IR/OpenDims.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

using Atom = Extent::Atom;
using Kind = Atom::Kind;

// Like an index, a coefficient wraps around.
static int64_t wrapSum(uint64_t a, uint64_t b) { return a + b; }
static int64_t wrapProduct(uint64_t a, uint64_t b) { return a * b; }

/// Sums, so that the order of terms and factors does not count.
static size_t getHash(const Extent &extent) {
  size_t sum = llvm::hash_value(extent.getOffset());
  for (const Extent::Term &term : extent.getTerms()) {
    size_t factors = 0;
    for (const Extent::AtomRef &atom : term.factors)
      factors += atom->hash;
    sum += llvm::hash_combine(term.coefficient, factors);
  }
  return sum;
}

static Extent makeAtom(Kind kind, bool isNatural, const Extent &lhs,
                       const Extent &rhs) {
  size_t hash = llvm::hash_combine(kind, getHash(lhs) + getHash(rhs));
  return Extent::of(
      std::make_shared<Atom>(Atom{kind, isNatural, {}, lhs, rhs, hash}));
}

Extent Extent::of(Leaf leaf) {
  bool isNatural = leaf.dim || findRange(leaf.value).smin().isNonNegative();
  size_t hash = llvm::hash_combine(leaf.value, leaf.dim);
  return of(
      std::make_shared<Atom>(Atom{Kind::Leaf, isNatural, leaf, 0, 0, hash}));
}

Extent Extent::of(AtomRef atom) {
  Extent extent;
  extent.terms.push_back({1, {std::move(atom)}});
  return extent;
}

//===----------------------------------------------------------------------===//
// Polynomials
//===----------------------------------------------------------------------===//

bool Atom::operator==(const Atom &other) const {
  bool commutes = kind == Kind::Min || kind == Kind::Max;
  return this == &other ||
         (hash == other.hash && kind == other.kind && leaf == other.leaf &&
          ((lhs == other.lhs && rhs == other.rhs) ||
           (commutes && lhs == other.rhs && rhs == other.lhs)));
}

/// Nothing is sorted: an order of addresses would differ from run to run.
static bool haveSameFactors(const Extent::Term &a, const Extent::Term &b) {
  return std::is_permutation(
      a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
      [](const auto &x, const auto &y) { return *x == *y; });
}

bool Extent::operator==(const Extent &other) const {
  return constant == other.constant &&
         std::is_permutation(
             terms.begin(), terms.end(), other.terms.begin(), other.terms.end(),
             [](const Term &a, const Term &b) {
               return a.coefficient == b.coefficient && haveSameFactors(a, b);
             });
}

void Extent::add(const Term &term) {
  if (term.factors.empty()) {
    constant = wrapSum(constant, term.coefficient);
    return;
  }
  Term *same = llvm::find_if(
      terms, [&](const Term &own) { return haveSameFactors(own, term); });
  if (same == terms.end())
    same = &terms.emplace_back(Term{0, term.factors});
  same->coefficient = wrapSum(same->coefficient, term.coefficient);
  if (same->coefficient == 0)
    terms.erase(same);
}

Extent &Extent::operator+=(const Extent &other) {
  constant = wrapSum(constant, other.constant);
  for (const Term &term : other.terms)
    add(term);
  return *this;
}

Extent Extent::multiply(const Extent &other) const {
  // Most products only start or continue a chain of factors.
  if (*this == 1)
    return other;
  Extent product = wrapProduct(constant, other.constant);
  for (const Term &a : terms) {
    for (const Term &b : other.terms) {
      Term both{wrapProduct(a.coefficient, b.coefficient), a.factors};
      both.factors.append(b.factors);
      product.add(both);
    }
    product.add({wrapProduct(a.coefficient, other.constant), a.factors});
  }
  for (const Term &b : other.terms)
    product.add({wrapProduct(constant, b.coefficient), b.factors});
  return product;
}

Extent exg::multiplyAll(ArrayRef<Extent> extents) {
  return llvm::accumulate(extents, Extent(1), std::multiplies<>());
}

//===----------------------------------------------------------------------===//
// Atoms
//===----------------------------------------------------------------------===//

Extent Extent::floorDiv(const Extent &divisor) const {
  Extent positive = max(divisor, 1);
  std::optional<int64_t> by = positive.getConstant();
  if (!by)
    return *this == 0 ? 0
                      : makeAtom(Kind::FloorDiv, isNatural(), *this, positive);

  // Multiples of the divisor go straight to the quotient.
  Extent quotient = llvm::divideFloorSigned(constant, *by),
         rest = llvm::mod(constant, *by);
  for (const Term &term : terms) {
    if (term.coefficient % *by == 0)
      quotient.add({term.coefficient / *by, term.factors});
    else
      rest.add(term);
  }
  if (rest.terms.empty())
    return quotient;

  // Windows with strides divide again and again.
  Extent term = rest - rest.constant;
  if (const Atom *inner = term.getAtom();
      inner && inner->kind == Kind::FloorDiv && inner->rhs.getConstant() &&
      llvm::isInt<32>(inner->rhs.constant) && llvm::isInt<32>(*by))
    return quotient +
           (inner->lhs + inner->rhs * rest.constant).floorDiv(inner->rhs * *by);
  return quotient + makeAtom(Kind::FloorDiv, rest.isNatural(), rest, *by);
}

Extent Extent::ceilDiv(const Extent &divisor) const {
  return (*this + max(divisor, 1) - 1).floorDiv(divisor);
}

/// Whether `a` is proved not to exceed `b`. A huge constant stands for "no
/// limit", and its difference could wrap.
static bool isAtMost(const Extent &a, const Extent &b) {
  if (a.getConstant() && b.getConstant())
    return a.getOffset() <= b.getOffset();
  return llvm::isInt<62>(a.getOffset()) && llvm::isInt<62>(b.getOffset()) &&
         (b - a).isNatural();
}

Extent Extent::min(const Extent &a, const Extent &b) {
  if (isAtMost(a, b))
    return a;
  return isAtMost(b, a)
             ? b
             : makeAtom(Kind::Min, a.isNatural() && b.isNatural(), a, b);
}

Extent Extent::max(const Extent &a, const Extent &b) {
  if (isAtMost(b, a))
    return a;
  return isAtMost(a, b)
             ? b
             : makeAtom(Kind::Max, a.isNatural() || b.isNatural(), a, b);
}

Extent Extent::stretch(const Extent &own, const Extent &target) {
  auto hasTaken = [](const Extent &whole, const Extent &part) {
    const Atom *atom = whole.getAtom();
    return atom && atom->kind == Kind::Stretch &&
           (atom->lhs == part || atom->rhs == part);
  };
  if (own == 1)
    return target;
  if (own.getConstant() || target == 1 || own == target ||
      hasTaken(own, target))
    return own;
  return makeAtom(Kind::Stretch, own.isNatural() && target.isNatural(), own,
                  target);
}

Extent Atom::apply(const Extent &a, const Extent &b) const {
  switch (kind) {
  case Kind::Leaf:
    return of(leaf);
  case Kind::FloorDiv:
    return a.floorDiv(b);
  case Kind::Min:
    return min(a, b);
  case Kind::Max:
    return max(a, b);
  case Kind::Stretch:
    return stretch(a, b);
  }
  llvm_unreachable("unknown kind");
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

/// Splits into the cases of each atom that is a term of its own.
bool Extent::isNatural(unsigned depth) const {
  if (constant >= 0 && llvm::all_of(terms, [](const Term &term) {
        return term.coefficient > 0 &&
               llvm::all_of(term.factors, std::mem_fn(&Atom::isNatural));
      }))
    return true;
  return depth != 0 && llvm::any_of(terms, [&](const Term &term) {
           const Atom &atom = *term.factors.front();
           if (term.factors.size() != 1 || atom.kind == Kind::Leaf)
             return false;
           Extent rest = *this - of(term.factors.front()) * term.coefficient;
           if (atom.kind == Kind::FloorDiv) {
             // The quotient times the divisor falls short by less than the
             // divisor.
             Extent multiple =
                 term.coefficient > 0 ? atom.lhs - atom.rhs + 1 : atom.lhs;
             return atom.rhs.getConstant() &&
                    (rest * atom.rhs + multiple * term.coefficient + atom.rhs -
                     1)
                        .isNatural(depth - 1);
           }
           auto holdsFor = [&](const Extent &value) {
             return llvm::isInt<32>(value.constant) &&
                    (rest + value * term.coefficient).isNatural(depth - 1);
           };
           bool isAtLeastEach =
               atom.kind == (term.coefficient > 0 ? Kind::Max : Kind::Min);
           return isAtLeastEach ? holdsFor(atom.lhs) || holdsFor(atom.rhs)
                                : holdsFor(atom.lhs) && holdsFor(atom.rhs);
         });
}

bool Extent::isNatural() const {
  // Each level multiplies the cases by the terms.
  constexpr unsigned kMaxDepth = 3, kMaxTermsToSplit = 8;
  return isNatural(terms.size() <= kMaxTermsToSplit ? kMaxDepth : 0);
}

int64_t Extent::getStatic() const {
  return terms.empty() && constant >= 0 ? constant : ShapedType::kDynamic;
}

const Atom *Extent::getAtom() const {
  bool isAtom = constant == 0 && terms.size() == 1 &&
                terms[0].coefficient == 1 && terms[0].factors.size() == 1;
  return isAtom ? terms[0].factors[0].get() : nullptr;
}

size_t Extent::countAtoms() const {
  size_t count = 0;
  for (const Term &term : terms)
    for (const AtomRef &atom : term.factors)
      count += 1 + atom->lhs.countAtoms() + atom->rhs.countAtoms();
  return count;
}

Extent Extent::substitute(function_ref<Extent(Leaf)> replace) const {
  Extent sum = constant;
  for (const Term &term : terms) {
    Extent product = term.coefficient;
    for (const AtomRef &atom : term.factors)
      product = product * (atom->kind == Kind::Leaf
                               ? replace(atom->leaf)
                               : atom->apply(atom->lhs.substitute(replace),
                                             atom->rhs.substitute(replace)));
    sum += product;
  }
  return sum;
}

bool Extent::allLeaves(function_ref<bool(Leaf)> holds) const {
  return llvm::all_of(terms, [&](const Term &term) {
    return llvm::all_of(term.factors, [&](const AtomRef &atom) {
      return atom->kind == Kind::Leaf
                 ? holds(atom->leaf)
                 : atom->lhs.allLeaves(holds) && atom->rhs.allLeaves(holds);
    });
  });
}

static std::string describe(const Extent::AtomRef &atom) {
  if (atom->kind == Kind::Leaf) {
    OpenDimAttr open = getOpenDim(atom->leaf.value);
    return open ? open.getName().str() : "?";
  }
  StringRef function = atom->kind == Kind::FloorDiv ? "floordiv"
                       : atom->kind == Kind::Min    ? "min"
                       : atom->kind == Kind::Max    ? "max"
                                                    : "broadcast";
  return (function + "(" + atom->lhs.str() + ", " + atom->rhs.str() + ")")
      .str();
}

std::string Extent::str() const {
  SmallVector<std::string> parts;
  for (const Term &term : terms)
    parts.push_back(
        (term.coefficient == 1 ? ""
                               : std::to_string(term.coefficient) + " * ") +
        llvm::join(llvm::map_to_vector(term.factors, describe), " * "));
  if (constant != 0 || terms.empty())
    parts.push_back(std::to_string(constant));

  std::string text = parts.front();
  for (StringRef part : llvm::drop_begin(parts)) {
    text += part.consume_front("-") ? " - " : " + ";
    part.consume_front("1 * ");
    text += part;
  }
  return text;
}
