//===- FourierExpansions.cpp - The fast Fourier transform -----------------===//
//
// A short transform is one product with a constant matrix, which is what both
// targets do best. A longer one is split by the method of Cooley and Tukey.
// With n = p * q, the signal is a p x q matrix: transform its columns, turn
// element [k, j] by k * j / n of a circle, transform its rows, and transpose.
//
// Many signals at once fill the lanes by themselves. They take butterflies
// instead (Butterflies.h), which need far fewer steps.
//
// A long prime length cannot be split. Bluestein's method makes it a
// convolution, and computes that by transforms whose length is a power of two.
//
// A *signal* here has the shape [2, outer, n, inner], with the real part first.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Estimates.h"
#include "Transforms/Expand/Butterflies.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OpenFourier.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;

using Complex = std::complex<double>;

/// Returns `getRoot(j * k, period)` for each j below `rows` and k below
/// `columns`.
static SmallVector<Complex> listRoots(int64_t rows, int64_t columns,
                                      int64_t period) {
  SmallVector<Complex> roots;
  for (int64_t j : llvm::seq(rows))
    for (int64_t k : llvm::seq(columns))
      roots.push_back(getRoot(j * k, period));
  return roots;
}

/// Builds the real 2 x 2 matrix that multiplies by each of `factors`, as
/// [part of the product, part of the other factor, shape...].
static Value buildMultipliers(SequenceBuilder &builder, Value like,
                              ArrayRef<int64_t> shape,
                              ArrayRef<Complex> factors) {
  SmallVector<double> numbers;
  // Each entry is the real part of the factor times this.
  for (Complex turn :
       {Complex(1, 0), Complex(0, 1), Complex(0, -1), Complex(1, 0)})
    for (Complex factor : factors)
      numbers.push_back((factor * turn).real());
  Shape full{2, 2};
  llvm::append_range(full, shape);
  return builder.table(like, full, numbers);
}

/// Sums products of `a` and `b` into a tensor like `a`. The first four loops
/// are those of the result.
static Value buildSums(SequenceBuilder &builder, unsigned numLoops,
                       const IndexedTensor &a, const IndexedTensor &b) {
  IndexedTensor sums{
      buildInit(builder, ElementwiseKind::Add, TensorSpec::of(a.tensor)),
      getLoops(builder.getContext(), 0, 4)};
  return buildAccumulation(
      builder, numLoops, {a, b}, sums,
      [](ImplicitLocOpBuilder &body, ValueRange terms) -> Value {
        return arith::AddFOp::create(
            body, terms[2], arith::MulFOp::create(body, terms[0], terms[1]));
      });
}

/// Multiplies element j of each row of `signal` by `factors[j]`.
static Value multiply(SequenceBuilder &builder, Value signal,
                      ArrayRef<Complex> factors) {
  AffineExpr part, outer, j, inner, from;
  bindDims(builder.getContext(), part, outer, j, inner, from);
  Value multipliers =
      buildMultipliers(builder, signal, factors.size(), factors);
  return buildSums(builder, 5, {signal, {from, outer, j, inner}},
                   {multipliers, {part, from, j}});
}

static Value transformDirectly(SequenceBuilder &builder, Value signal) {
  int64_t n = shapeOf(signal)[2];
  AffineExpr part, outer, k, inner, from, j;
  bindDims(builder.getContext(), part, outer, k, inner, from, j);
  Value matrix = buildMultipliers(builder, signal, {n, n}, listRoots(n, n, n));
  return buildSums(builder, 6, {signal, {from, outer, j, inner}},
                   {matrix, {part, from, j, k}});
}

/// Puts the signals side by side for as long as the butterflies take.
static Value transformRowsByButterflies(SequenceBuilder &builder,
                                        Value signal) {
  Extents shape = findShape(signal);
  Value columns = builder.reshape(builder.moveAxis(signal, 1, 3),
                                  {2, 1, shape[2], shape[3] * shape[1]});
  columns = transformByButterflies(builder, columns);
  return builder.moveAxis(
      builder.reshape(columns, {2, shape[2], shape[3], shape[1]}), 3, 1);
}

static Value transform(SequenceBuilder &builder, Value signal);

static Value transformByFactors(SequenceBuilder &builder, Value signal,
                                int64_t p) {
  Extents shape = findShape(signal);
  const Extent &outer = shape[1], &inner = shape[3];
  int64_t n = shapeOf(signal)[2], q = n / p;
  Value columns =
      transform(builder, builder.reshape(signal, {2, outer, p, q * inner}));
  Value turned =
      multiply(builder, builder.reshape(columns, shape), listRoots(p, q, n));
  Value rows =
      transform(builder, builder.reshape(turned, {2, outer * p, q, inner}));
  return builder.reshape(
      builder.moveAxis(builder.reshape(rows, {2, outer, p, q, inner}), 2, 3),
      shape);
}

/// Exchanging the parts before and after a transform inverts it.
static Value exchangeParts(SequenceBuilder &builder, ValueRange parts) {
  return ConcatOp::create(builder, ValueRange{parts[1], parts[0]}, 0);
}

static SmallVector<Value> splitParts(SequenceBuilder &builder, Value signal) {
  Extents shape = findShape(signal);
  shape[0] = 1;
  return llvm::map_to_vector(llvm::seq<int64_t>(2), [&](int64_t part) -> Value {
    return builder.slice(signal, {part, 0, 0, 0}, shape);
  });
}

/// Since j * k = (j^2 + k^2 - (k - j)^2) / 2, the transform is a convolution
/// with a *chirp*, between two multiplications by its conjugate.
static Value transformByChirp(SequenceBuilder &builder, Value signal) {
  int64_t n = shapeOf(signal)[2], length = llvm::bit_ceil<uint64_t>(2 * n - 1);
  SmallVector<Complex> conjugate;
  SmallVector<double> chirp(2 * length, 0);
  // The squares are kept modulo the period, so that they cannot overflow.
  for (int64_t j = 0, square = 0; j < n;
       square = (square + 2 * j + 1) % (2 * n), ++j) {
    conjugate.push_back(getRoot(square, 2 * n));
    for (int64_t place : {j, (length - j) % length}) {
      chirp[place] = conjugate.back().real() / length;
      chirp[length + place] = -conjugate.back().imag() / length;
    }
  }

  Value padded = builder.fit(multiply(builder, signal, conjugate), 2, length);
  SmallVector<Value> a = splitParts(builder, transform(builder, padded));
  SmallVector<Value> b = splitParts(
      builder,
      transform(builder, builder.table(signal, {2, 1, length, 1}, chirp)));
  auto term = [&](int first, int second) {
    return builder.mul(a[first], b[second]);
  };
  Value realByReal = term(0, 0), realByImaginary = term(0, 1);
  SmallVector<Value> product{builder.sub(realByReal, term(1, 1)),
                             builder.add(realByImaginary, term(1, 0))};
  Value exchanged =
      builder.fit(transform(builder, exchangeParts(builder, product)), 2, n);
  return multiply(builder,
                  exchangeParts(builder, splitParts(builder, exchanged)),
                  conjugate);
}

static Value transform(SequenceBuilder &builder, Value signal) {
  // Up to these lengths, a product is quicker than the passes that it saves.
  constexpr int64_t kMaxDirect = 64, kMaxDirectPrime = 256;
  constexpr int64_t kMinForButterflies = 16, kMinSignals = 16;
  int64_t n = shapeOf(signal)[2];
  if (n >= kMinForButterflies && hasButterflies(n)) {
    if (estimate(findExtent(signal, 3)) >= kMinSignals)
      return transformByButterflies(builder, signal);
    if (estimate(findExtent(signal, 1)) >= kMinSignals)
      return transformRowsByButterflies(builder, signal);
  }
  if (n <= kMaxDirect)
    return transformDirectly(builder, signal);
  for (auto p = static_cast<int64_t>(std::sqrt(n)); p > 1; --p)
    if (n % p == 0)
      return transformByFactors(builder, signal, p);
  return n <= kMaxDirectPrime ? transformDirectly(builder, signal)
                              : transformByChirp(builder, signal);
}

static SmallVector<Value> expandFft(FftOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getReal());
  size_t axis = op.getAxis();
  Extents partShape{1, multiplyAll(ArrayRef(shape).take_front(axis)),
                    shape[axis],
                    multiplyAll(ArrayRef(shape).drop_front(axis + 1))};
  SmallVector<Value> parts =
      llvm::map_to_vector(op.getOperands(), [&](Value part) {
        return builder.reshape(builder.widen(builder.expect(part, shape)),
                               partShape);
      });
  if (shape[axis] != 1 && !llvm::is_contained(shape, 0)) {
    if (op.getInverse())
      std::swap(parts[0], parts[1]);
    parts = shape[axis].getConstant()
                ? splitParts(
                      builder,
                      transform(builder, ConcatOp::create(builder, parts, 0)))
                : transformOpenLength(builder, parts, /*axis=*/2);
    if (op.getInverse())
      std::swap(parts[0], parts[1]);
  }
  return llvm::map_to_vector(parts, [&](Value part) {
    return builder.convert(builder.reshape(part, shape),
                           op.getReal().getType());
  });
}

void exg::attachFourierSequences(MLIRContext *context) {
  attachSequences<expandFft>(context);
}
