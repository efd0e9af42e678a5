//===- Butterflies.cpp - Transforming many signals side by side -----------===//

#include "Transforms/Expand/Butterflies.h"

using namespace mlir;
using namespace mlir::exg;

using Complex = std::complex<double>;

Complex exg::getRoot(int64_t steps, int64_t period) {
  constexpr Complex kQuarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  steps %= period;
  if (4 * steps % period == 0)
    return kQuarters[4 * steps / period];
  return std::polar(1.0, -2 * llvm::numbers::pi * steps / period);
}

static std::optional<SmallVector<int64_t>> findRadices(int64_t length) {
  SmallVector<int64_t> radices;
  // Two steps of 4 take less than one of 8 and one of 2.
  for (int64_t radix : {8, 6, 4, 5, 3, 7, 2})
    for (; length % radix == 0 && !(radix == 8 && length == 16);
         length /= radix)
      radices.push_back(radix);
  return length == 1 ? std::optional(radices) : std::nullopt;
}

bool exg::hasButterflies(int64_t length) {
  return findRadices(length).has_value();
}

namespace {
struct Number {
  Value real, imaginary;
};

class Butterfly {
public:
  explicit Butterfly(ElementBuilder &body) : body(body) {}

  Number multiply(Number a, Number b);
  SmallVector<Number> transform(ArrayRef<Number> numbers);

private:
  /// Returns `sum + x * factor`.
  Value addProduct(Value sum, Value x, double factor);
  Number addProduct(Number sum, Number x, Complex factor);

  ElementBuilder &body;
};
} // namespace

static constexpr auto kFusible = arith::FastMathFlags::contract;

Number Butterfly::multiply(Number a, Number b) {
  auto product = [&](Value x, Value y) {
    return arith::MulFOp::create(body, x, y, kFusible);
  };
  auto dot = [&](Value x, Value y, Value u, Value v) {
    Value first = product(x, y);
    return arith::AddFOp::create(body, first, product(u, v), kFusible);
  };
  Value negated = arith::NegFOp::create(body, b.imaginary);
  return {dot(a.real, b.real, a.imaginary, negated),
          dot(a.real, b.imaginary, a.imaginary, b.real)};
}

Value Butterfly::addProduct(Value sum, Value x, double factor) {
  if (factor == 0)
    return sum;
  if (std::abs(factor) == 1)
    return factor > 0 ? body.apply<arith::AddFOp>(sum, x)
                      : body.apply<arith::SubFOp>(sum, x);
  Value constant =
      arith::ConstantOp::create(body, body.getFloatAttr(x.getType(), factor));
  return arith::AddFOp::create(
      body, sum, arith::MulFOp::create(body, x, constant, kFusible), kFusible);
}

Number Butterfly::addProduct(Number sum, Number x, Complex factor) {
  return {addProduct(addProduct(sum.real, x.real, factor.real()), x.imaginary,
                     -factor.imag()),
          addProduct(addProduct(sum.imaginary, x.imaginary, factor.real()),
                     x.real, factor.imag())};
}

/// Transforms interleaved parts, as many as the least factor, and adds them up.
SmallVector<Number> Butterfly::transform(ArrayRef<Number> numbers) {
  int64_t length = numbers.size(), parts = length % 2 == 0 ? 2 : length;
  if (length == 1)
    return {numbers.front()};
  SmallVector<Number> results;
  for (int64_t part : llvm::seq(parts)) {
    SmallVector<Number> own;
    for (int64_t j = part; j < length; j += parts)
      own.push_back(numbers[j]);
    own = transform(own);
    for (int64_t k : llvm::seq(length)) {
      Number term = own[k % own.size()];
      if (part == 0)
        results.push_back(term);
      else
        results[k] = addProduct(results[k], term, getRoot(part * k, length));
    }
  }
  return results;
}

/// Takes transforms of length `done` to ones of length `done * radix`. Those of
/// the interleaved parts of a signal lie one after the other.
static Value takeStep(SequenceBuilder &builder, Value signal, int64_t done,
                      int64_t radix) {
  Location loc = builder.getLoc();
  Extents shape = findShape(signal);
  const Extent &outer = shape[1], &inner = shape[3];
  int64_t left = shapeOf(signal)[2] / (done * radix);
  SmallVector<double> turns;
  for (int64_t j : llvm::seq(radix))
    for (int64_t t : llvm::seq(done))
      turns.append({getRoot(j * t, done * radix).real(),
                    getRoot(j * t, done * radix).imag()});
  Value table = builder.table(signal, {radix, done, 2}, turns);
  Value source = builder.reshape(signal, {2, outer, radix, left, done, inner});

  SmallVector<AffineExpr> loops = getLoops(builder.getContext(), 0, 4);
  SmallVector<IndexedTensor> inputs;
  for (int64_t j : llvm::seq(radix)) {
    AffineExpr term = builder.getAffineConstantExpr(j);
    for (int64_t number : {0, 1}) {
      AffineExpr part = builder.getAffineConstantExpr(number);
      inputs.push_back(
          {source, {part, loops[0], term, loops[1], loops[2], loops[3]}});
      inputs.push_back({table, {term, loops[2], part}});
    }
  }
  auto compute = [&](ElementBuilder &body, ValueRange elements) {
    Butterfly butterfly(body);
    SmallVector<Number> numbers;
    for (; !elements.empty(); elements = elements.drop_front(4)) {
      Number number{elements[0], elements[2]}, turn{elements[1], elements[3]};
      numbers.push_back(numbers.empty() || done == 1
                            ? number
                            : butterfly.multiply(number, turn));
    }
    SmallVector<Value> results;
    for (Number number : butterfly.transform(numbers))
      results.append({number.real, number.imaginary});
    return results;
  };
  SmallVector<Value> results =
      buildTensors(builder, {outer, left, done, inner},
                   SmallVector<Type>(2 * radix, getElementTypeOrSelf(signal)),
                   inputs, compute);

  TensorSpec type =
      TensorSpec::of(signal).with({2, outer, left, radix, done, inner});
  Value whole = buildEmpty(builder, loc, type);
  for (auto [position, result] : llvm::enumerate(results))
    whole = UnitSlice(builder, loc, type)
                .narrow(0, {builder.getIndexAttr(position % 2)})
                .narrow(3, {builder.getIndexAttr(position / 2)})
                .insert(builder, loc, result, whole);
  return builder.reshape(whole, shape);
}

Value exg::transformByButterflies(SequenceBuilder &builder, Value signal) {
  int64_t done = 1;
  SmallVector<int64_t> radices = *findRadices(shapeOf(signal)[2]);
  for (int64_t radix : radices) {
    signal = takeStep(builder, signal, done, radix);
    done *= radix;
  }
  return signal;
}
