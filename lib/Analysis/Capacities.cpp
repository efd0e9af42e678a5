//===- Capacities.cpp - How large an extent can be ------------------------===//
//
// All bounds come from one interval arithmetic, whose ends are extents again.
// They differ only in the range that they give to a leaf.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"

#include "Analysis/Bounds.h"
#include "Analysis/Shapes.h"
#include "IR/OpenDims.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = Extent::Atom::Kind;

//===----------------------------------------------------------------------===//
// What is known on entry
//===----------------------------------------------------------------------===//

static bool isFunctionArgument(Value value) {
  Block *block = value.getParentBlock();
  return isa<BlockArgument>(value) && block->isEntryBlock() &&
         isa_and_present<FunctionOpInterface>(block->getParentOp());
}

static bool mayTrap(Operation *op) {
  bool divides =
      isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::DivSIOp,
          arith::DivUIOp, arith::FloorDivSIOp, arith::RemSIOp, arith::RemUIOp,
          index::CeilDivSOp, index::CeilDivUOp, index::DivSOp, index::DivUOp,
          index::FloorDivSOp, index::RemSOp, index::RemUOp>(op);
  return divides ? !findRange(op->getOperand(1)).smin().isStrictlyPositive()
                 : !isSpeculatable(op);
}

bool exg::canRunOnEntry(Operation *op) {
  if (isa<memref::DimOp, tensor::DimOp>(op))
    return isFunctionArgument(op->getOperand(0)) && isSpeculatable(op);
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  bool isArithmetic =
      isa_and_present<arith::ArithDialect, index::IndexDialect,
                      math::MathDialect>(op->getDialect()) ||
      isa<affine::AffineApplyOp, affine::AffineMaxOp, affine::AffineMinOp>(op);
  // What a graph does in any case, it may as well do first.
  return isArithmetic && llvm::all_of(op->getResultTypes(), isScalar) &&
         (isa_and_present<GraphOp>(op->getParentOp()) || !mayTrap(op));
}

bool exg::isKnownOnEntry(Value scalar) {
  return isKnownOnEntry(scalar, isFunctionArgument);
}

bool exg::isKnownOnEntry(Value scalar, function_ref<bool(Value)> isGiven) {
  SetVector<Value> needed;
  needed.insert(scalar);
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *op = needed[next].getDefiningOp();
    if (op ? !canRunOnEntry(op) : !isGiven(needed[next]))
      return false;
    if (op)
      needed.insert_range(op->getOperands());
  }
  return true;
}

static bool isLeafKnownOnEntry(Extent::Leaf leaf) {
  return leaf.dim ? isFunctionArgument(leaf.value) : isKnownOnEntry(leaf.value);
}

bool exg::isKnownOnEntry(const Extent &extent) {
  return extent.allLeaves(isLeafKnownOnEntry);
}

static ExtentOp getExtentOp(Extent::Leaf leaf) {
  return leaf.value.getDefiningOp<ExtentOp>();
}

static bool isCapacity(Extent::Leaf leaf) {
  return leaf.value.getDefiningOp<CapacityOp>() || isLeafKnownOnEntry(leaf);
}

bool exg::followsFromSizes(const Extent &extent) {
  return extent.allLeaves([](Extent::Leaf leaf) {
    return leaf.dim || getExtentOp(leaf) || isCapacity(leaf);
  });
}

//===----------------------------------------------------------------------===//
// Intervals
//===----------------------------------------------------------------------===//

namespace {
/// An end is absent if nothing is known of it.
struct Span {
  static Span at(const Extent &extent) { return {extent, extent}; }

  bool isPoint() const { return least && least == greatest; }
  bool isClosed() const { return least && greatest; }

  std::optional<Extent> least, greatest;
};

using SpanOfLeaf = function_ref<Span(Extent::Leaf)>;
} // namespace

/// Applies `function`, which rises with both operands, to each pair of ends.
static Span
combine(const Span &a, const Span &b,
        function_ref<Extent(const Extent &, const Extent &)> function) {
  Span span;
  if (a.least && b.least)
    span.least = function(*a.least, *b.least);
  if (a.greatest && b.greatest)
    span.greatest = function(*a.greatest, *b.greatest);
  return span;
}

/// Whether a product of the two would wrap around.
static bool isHuge(const Extent &a, const Extent &b) {
  int64_t product = 0;
  return llvm::MulOverflow(a.getOffset(), b.getOffset(), product) ||
         !llvm::isInt<56>(product);
}

static Span multiply(const Span &a, const Span &b) {
  if (a.isPoint() && b.isPoint())
    return Span::at(*a.least * *b.least);
  if (std::optional<int64_t> factor =
          a.isPoint() ? a.least->getConstant() : std::nullopt) {
    auto scale = [&](const std::optional<Extent> &end) {
      return end && !isHuge(*end, *factor) ? std::optional(*end * *factor)
                                           : std::nullopt;
    };
    return *factor < 0 ? Span{scale(b.greatest), scale(b.least)}
                       : Span{scale(b.least), scale(b.greatest)};
  }
  if (!a.isClosed() || !b.isClosed())
    return {};
  Span span = Span::at(*a.least * *b.least);
  for (const Extent &x : {*a.least, *a.greatest}) {
    for (const Extent &y : {*b.least, *b.greatest}) {
      if (isHuge(x, y))
        return {};
      span = {Extent::min(*span.least, x * y),
              Extent::max(*span.greatest, x * y)};
    }
  }
  return span;
}

static Span findSpan(const Extent &extent, SpanOfLeaf spanOf);

static Span findSpan(const Extent::Atom &atom, SpanOfLeaf spanOf) {
  if (atom.kind == Kind::Leaf)
    return spanOf(atom.leaf);
  Span a = findSpan(atom.lhs, spanOf), b = findSpan(atom.rhs, spanOf);
  auto apply = [&](const Extent &x, const Extent &y) {
    return atom.apply(x, y);
  };
  if (a.isPoint() && b.isPoint())
    return Span::at(apply(*a.least, *b.least));

  Span span = combine(a, b, apply);
  if (atom.kind == Kind::Min && !span.greatest)
    span.greatest = a.greatest ? a.greatest : b.greatest;
  if (atom.kind == Kind::Max && !span.least)
    span.least = a.least ? a.least : b.least;
  if (atom.kind == Kind::Stretch)
    return {combine(a, b, Extent::min).least,
            combine(a, b, Extent::max).greatest};
  // A quotient lies between its dividend and zero.
  if (atom.kind == Kind::FloorDiv && !b.isPoint())
    return {combine(a, Span::at(0), Extent::min).least,
            combine(a, Span::at(0), Extent::max).greatest};
  return span;
}

static Span findSpan(const Extent &extent, SpanOfLeaf spanOf) {
  Span sum = Span::at(extent.getOffset());
  for (const Extent::Term &term : extent.getTerms()) {
    Span product = Span::at(term.coefficient);
    for (const Extent::AtomRef &atom : term.factors)
      product = multiply(product, findSpan(*atom, spanOf));
    sum = combine(sum, product, std::plus<>());
  }
  return sum;
}

//===----------------------------------------------------------------------===//
// Leaves
//===----------------------------------------------------------------------===//

/// Returns the first value of `leaf`, and the one past its last, if it counts
/// the trips of a loop.
static std::optional<std::pair<Extent, Extent>> findTrips(Extent::Leaf leaf) {
  if (auto index = leaf.value.getDefiningOp<linalg::IndexOp>())
    return std::pair(Extent(0),
                     findLoopExtents(index->getParentOp())[index.getDim()]);
  auto loop = dyn_cast_if_present<LoopLikeOpInterface>(
      leaf.value.getParentBlock()->getParentOp());
  auto counted = dyn_cast_if_present<scf::ForOp>(loop.getOperation());
  if (!loop || loop.getSingleInductionVar() != leaf.value ||
      !loop.getSingleLowerBound() || !loop.getSingleUpperBound() ||
      (counted && counted.getUnsignedCmp()))
    return std::nullopt;
  return std::pair(findExtent(*loop.getSingleLowerBound()),
                   findExtent(*loop.getSingleUpperBound()));
}

/// Returns constant ends.
static Span findLimits(Extent::Leaf leaf) {
  if (leaf.dim)
    return {0, std::nullopt};
  // Beyond this, a range only reflects the width of a type.
  auto ifMeant = [](const APInt &end) {
    return end.isSignedIntN(31) ? std::optional<Extent>(end.getSExtValue())
                                : std::nullopt;
  };
  if (OpenDimAttr open = getOpenDim(leaf.value))
    return {0, open.getBound()};
  ConstantIntRanges range = findRange(leaf.value);
  return {ifMeant(range.smin()), ifMeant(range.smax())};
}

/// Keeps the leaves that `isKept` selects, unless they are counters.
static Span findSpanKeeping(const Extent &extent,
                            function_ref<bool(Extent::Leaf)> isKept) {
  return findSpan(extent, [&](Extent::Leaf leaf) -> Span {
    if (auto trips = findTrips(leaf))
      return {findSpanKeeping(trips->first, isKept).least,
              findSpanKeeping(trips->second - 1, isKept).greatest};
    if (isKept(leaf))
      return Span::at(Extent::of(leaf));
    if (ExtentOp op = getExtentOp(leaf); op && op.getBound())
      return {0, findSpanKeeping(findExtent(op.getBound()), isKept).greatest};
    return findLimits(leaf);
  });
}

std::optional<Extent> exg::findCapacity(const Extent &extent) {
  return findSpanKeeping(extent, isCapacity).greatest;
}

std::optional<int64_t> exg::findGreatest(const Extent &extent) {
  // In two steps, the counters cancel against their bounds first.
  std::optional<Extent> capacity = findCapacity(seeFromOutside(extent));
  if (capacity)
    capacity = findSpan(*capacity, findLimits).greatest;
  return capacity ? capacity->getConstant() : std::nullopt;
}

bool exg::staysNatural(const Extent &extent) {
  if (extent.isNatural())
    return true;
  std::optional<Extent> least =
      findSpanKeeping(extent, [](Extent::Leaf) { return true; }).least;
  return least && least->isNatural();
}

//===----------------------------------------------------------------------===//
// What an exg.extent has checked
//===----------------------------------------------------------------------===//

/// Puts in the counts that are arithmetic on sizes, and so cannot have wrapped.
static Extent substituteCounts(const Extent &extent) {
  return extent.substitute([](Extent::Leaf leaf) {
    if (ExtentOp op = getExtentOp(leaf))
      if (Extent count = findExtent(op.getCount()); followsFromSizes(count))
        return count;
    return Extent::of(leaf);
  });
}

bool exg::isProvedEqual(const Extent &a, const Extent &b) {
  return a == b || substituteCounts(a - b) == 0;
}

bool exg::isProvedAtMost(const Extent &a, const Extent &b) {
  Extent slack = b - a;
  if (slack.isNatural())
    return true;
  if (slack.allLeaves([](Extent::Leaf leaf) { return !getExtentOp(leaf); }))
    return false;
  std::optional<Extent> least =
      findSpan(slack, [](Extent::Leaf leaf) -> Span {
        if (ExtentOp op = getExtentOp(leaf); op && op.getBound())
          return {0, findExtent(op.getBound())};
        return Span::at(Extent::of(leaf));
      }).least;
  return (least && least->isNatural()) || substituteCounts(slack).isNatural();
}
