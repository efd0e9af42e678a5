//===- StridedRegion.cpp - Elements of a buffer ---------------------------===//
//
// Slices, reshapes and transposes of a region are regions again, so views
// compose without loss. Two regions overlap if their sums can be equal, which
// is one linear equation in bounded integers (BoundedSum.h). A run-time offset
// that both have cancels in it, so rows `i` and `i + 1` are known to be apart
// whatever `i` is.
//
//===----------------------------------------------------------------------===//

#include "Analysis/StridedRegion.h"

#include "Analysis/BoundedSum.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::exg;

using Dim = StridedRegion::Dim;
using Term = StridedRegion::Term;

//===----------------------------------------------------------------------===//
// Run-time offsets
//===----------------------------------------------------------------------===//

/// Splits `index` into a symbol and a constant. Products stay whole, since
/// they do not distribute over an index that wraps around.
static std::pair<Value, int64_t> splitConstant(Value index) {
  if (auto sum = index.getDefiningOp<arith::AddIOp>())
    if (std::optional<int64_t> value = getConstantIntValue(sum.getRhs());
        value && llvm::isInt<20>(*value))
      return {sum.getLhs(), *value};
  return {index, 0};
}

/// Narrows the range of a term that is the counter of a loop.
static void applyLoopBounds(Term &term) {
  auto loop = dyn_cast_if_present<LoopLikeOpInterface>(
      term.symbol.getParentBlock()->getParentOp());
  if (!isa<BlockArgument>(term.symbol) || !loop ||
      loop.getSingleInductionVar() != term.symbol)
    return;
  auto getConstant = [](std::optional<OpFoldResult> bound) {
    return bound ? getConstantIntValue(*bound) : std::nullopt;
  };
  std::optional<int64_t> lower = getConstant(loop.getSingleLowerBound());
  std::optional<int64_t> upper = getConstant(loop.getSingleUpperBound());
  // Bounds of either sign could be compared as unsigned.
  if (!lower || !upper || *lower < 0 || *upper <= *lower || *lower > term.max ||
      *upper <= term.min)
    return;
  term.min = std::max(term.min, *lower);
  term.max = std::min(term.max, *upper - 1);
}

void StridedRegion::addTerm(Term term) {
  Term *known = llvm::find_if(
      terms, [&](const Term &other) { return other.symbol == term.symbol; });
  if (known == terms.end())
    return terms.push_back(term);
  known->stride += term.stride;
  // Ranges that do not meet are those of an access that cannot run.
  if (term.min <= known->max && known->min <= term.max) {
    known->min = std::max(known->min, term.min);
    known->max = std::min(known->max, term.max);
  }
}

StridedRegion StridedRegion::widen(function_ref<bool(Value)> varies) const {
  StridedRegion wide = *this;
  llvm::erase_if(wide.terms, [&](const Term &term) {
    if (!varies(term.symbol))
      return false;
    wide.offset += term.stride * term.min;
    wide.dims.push_back({term.max - term.min + 1, term.stride});
    return true;
  });
  return wide;
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

StridedRegion StridedRegion::getDense(ArrayRef<int64_t> shape) {
  StridedRegion region;
  int64_t stride = 1;
  region.dims.resize(shape.size());
  for (auto [dim, size] : llvm::reverse(llvm::zip_equal(region.dims, shape))) {
    dim = {size, stride};
    stride *= std::max<int64_t>(size, 1);
  }
  return region;
}

std::optional<StridedRegion>
StridedRegion::slice(ArrayRef<OpFoldResult> offsets, ArrayRef<int64_t> sizes,
                     ArrayRef<int64_t> strides) const {
  StridedRegion result = *this;
  for (auto [dim, start, size, step] :
       llvm::zip_equal(result.dims, offsets, sizes, strides)) {
    // Dynamic sizes and strides are negative.
    if (size < 0 || step <= 0 || (size > 1 && step > dim.size / (size - 1)))
      return std::nullopt;
    int64_t last = dim.size - 1 - (size - 1) * step;
    if (std::optional<int64_t> constant = getConstantIntValue(start)) {
      if (size != 0 && (*constant < 0 || *constant > last))
        return std::nullopt;
      result.offset += size == 0 ? 0 : *constant * dim.stride;
    } else if (size != 0 && last > 0) {
      auto [symbol, addend] = splitConstant(cast<Value>(start));
      Term term = {symbol, dim.stride, -addend, last - addend};
      applyLoopBounds(term);
      result.addTerm(term);
      result.offset += addend * dim.stride;
    }
    dim = {size, size > 1 ? dim.stride * step : dim.stride};
  }
  return result;
}

SmallVector<Dim> StridedRegion::getMergedDims() const {
  SmallVector<Dim> merged;
  for (Dim dim : dims) {
    if (dim.size == 1)
      continue;
    if (!merged.empty() && merged.back().stride == dim.size * dim.stride)
      merged.back() = {merged.back().size * dim.size, dim.stride};
    else
      merged.push_back(dim);
  }
  return merged;
}

std::optional<StridedRegion>
StridedRegion::reshape(ArrayRef<int64_t> shape) const {
  if (ShapedType::isDynamicShape(shape))
    return std::nullopt;
  StridedRegion result = *this;
  result.dims = getDense(shape).dims;
  if (getNumElements() == 0)
    return result;
  SmallVector<Dim> runs = getMergedDims();
  for (Dim &dim : llvm::reverse(result.dims)) {
    if (dim.size == 1)
      continue;
    if (runs.empty() || runs.back().size % dim.size != 0)
      return std::nullopt;
    dim.stride = runs.back().stride;
    runs.back() = {runs.back().size / dim.size, dim.stride * dim.size};
    if (runs.back().size == 1)
      runs.pop_back();
  }
  return result;
}

StridedRegion StridedRegion::permute(ArrayRef<int64_t> permutation) const {
  StridedRegion result = *this;
  applyPermutationToVector(result.dims, permutation);
  return result;
}

StridedRegion StridedRegion::locate(StridedRegion part) const {
  part.offset += offset;
  for (const Term &term : terms)
    part.addTerm(term);
  return part;
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

int64_t StridedRegion::getNumElements() const {
  int64_t count = 1;
  for (Dim dim : dims)
    count *= dim.size;
  return count;
}

bool StridedRegion::isContiguous() const {
  SmallVector<Dim> merged = getMergedDims();
  return merged.empty() || (merged.size() == 1 && merged[0].stride == 1);
}

bool StridedRegion::isAllOf(int64_t size) const {
  return getNumElements() == size && (size == 0 || isContiguous());
}

StridedRegion::Span StridedRegion::project(int64_t modulus) const {
  StridedRegion wide = widen([](Value) { return true; });
  Span span = {modulus ? llvm::mod(wide.offset, modulus) : wide.offset, 1};
  for (Dim dim : wide.dims)
    if (dim.size > 1)
      span.length +=
          (dim.size - 1) * (modulus ? dim.stride % modulus : dim.stride);
  return modulus && span.first + span.length > modulus ? Span{0, modulus}
                                                       : span;
}

static bool isSameTerm(const Term &a, const Term &b) {
  return a.symbol == b.symbol && a.stride == b.stride;
}

static bool isSameDim(Dim a, Dim b) {
  return a.size == b.size && a.stride == b.stride;
}

bool StridedRegion::isSameView(const StridedRegion &other) const {
  return offset == other.offset &&
         std::is_permutation(terms.begin(), terms.end(), other.terms.begin(),
                             other.terms.end(), isSameTerm) &&
         llvm::equal(getMergedDims(), other.getMergedDims(), isSameDim);
}

bool StridedRegion::isSameOrDisjoint(const StridedRegion &other) const {
  if (isSameView(other) || !mayOverlap(other))
    return true;
  // Like rows, the two can only be a multiple of their own length apart.
  int64_t grain = offset - other.offset, length = 1;
  for (const Term &term : llvm::concat<const Term>(terms, other.terms))
    grain = std::gcd(grain, term.stride);
  for (Dim dim : dims)
    length += (dim.size - 1) * dim.stride;
  return std::abs(grain) >= length &&
         llvm::equal(getMergedDims(), other.getMergedDims(), isSameDim);
}

bool StridedRegion::contains(const StridedRegion &other) const {
  if (other.getNumElements() == 0)
    return true;
  auto hasTerm = [](const StridedRegion &region, const Term &term) {
    return llvm::any_of(region.terms,
                        [&](const Term &own) { return isSameTerm(own, term); });
  };
  if (!llvm::all_of(terms, [&](const Term &t) { return hasTerm(other, t); }))
    return false;
  StridedRegion inner = other.widen([&](Value symbol) {
    return llvm::none_of(terms,
                         [&](const Term &t) { return t.symbol == symbol; });
  });

  // Written in the digits that this region's strides define, no element of the
  // other may carry from one digit into the next.
  StridedRegion sorted = *this;
  llvm::sort(sorted.dims, [](Dim a, Dim b) { return a.stride > b.stride; });
  SmallVector<Dim> room = sorted.getMergedDims();
  auto fits = [&](int64_t distance, int64_t times) {
    for (Dim &digit : room) {
      digit.size -= distance / digit.stride * times;
      distance %= digit.stride;
      if (digit.size < 1)
        return false;
    }
    return distance == 0;
  };
  return inner.offset >= offset && fits(inner.offset - offset, 1) &&
         llvm::all_of(inner.dims, [&](Dim dim) {
           return dim.size == 1 || fits(dim.stride, dim.size - 1);
         });
}

bool StridedRegion::mayOverlap(const StridedRegion &other) const {
  if (getNumElements() == 0 || other.getNumElements() == 0)
    return false;
  StridedRegion difference = *this;
  for (Term term : other.terms) {
    term.stride = -term.stride;
    difference.addTerm(term);
  }
  BoundedSum sum;
  for (const Term &term : difference.terms)
    sum.add(term.stride, term.min, term.max);
  for (Dim dim : dims)
    sum.add(dim.stride, 0, dim.size - 1);
  for (Dim dim : other.dims)
    sum.add(-dim.stride, 0, dim.size - 1);
  return sum.mayEqual(other.offset - offset);
}

void StridedRegion::print(raw_ostream &os) const {
  os << offset << " + ";
  for (const Term &term : terms)
    os << term.stride << " * ? + ";
  os << "[";
  llvm::interleaveComma(getMergedDims(), os, [&](Dim dim) {
    os << dim.size << " x " << dim.stride;
  });
  os << "]";
}
