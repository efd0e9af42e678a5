//===- OpenFourier.cpp - The Fourier transform of an open length ----------===//
//
// The factors of the length are not known, so every length goes by Bluestein's
// convolution, as a long prime one does in FourierExpansions.cpp. Its three
// transforms have a power of two as their length, and are loops over the passes
// of Stockham's method. With h = 2^pass, a pass is
//
//   y[k] = x[j] + x[j + length / 2] * exp(-2 pi i * k / 2h),
//   where j = (k div 2h) * h + k mod h.
//
// All roots of unity are computed in the call, in `f64`.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/OpenFourier.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = ElementwiseKind;
using Parts = SmallVector<Value>;

namespace {
class OpenFourier {
public:
  OpenFourier(SequenceBuilder &builder, Value like, int64_t axis);

  Parts build(ValueRange signal);

private:
  /// Builds a vector of `i64`, whose element k `compute` gives as an index.
  Value tabulate(const Extent &count,
                 function_ref<Extent(const Extent &k)> compute);
  /// Builds `exp(-2 pi i * steps / period)`, as a column.
  Parts buildRoots(Value steps, const Extent &period);
  Parts multiply(ValueRange a, ValueRange b);
  Parts buildPass(ValueRange signal, Value pass);
  Parts transform(ValueRange signal);
  Extent buildPower(const Extent &exponent);

  SequenceBuilder &builder;
  Value like;
  int64_t axis;
  Extent n, passes, length;
};
} // namespace

static Extent mod(const Extent &a, const Extent &b) {
  return a - a.floorDiv(b) * b;
}

Extent OpenFourier::buildPower(const Extent &exponent) {
  return findExtent(
      arith::ShLIOp::create(builder, builder.index(1), builder.index(exponent))
          .getResult());
}

OpenFourier::OpenFourier(SequenceBuilder &builder, Value like, int64_t axis)
    : builder(builder), like(like), axis(axis), n(findExtent(like, axis)),
      passes(buildLog2(builder, builder.getLoc(), 2 * n - 1)),
      length(buildPower(passes)) {}

Value OpenFourier::tabulate(const Extent &count,
                            function_ref<Extent(const Extent &)> compute) {
  Location loc = builder.getLoc();
  return buildElementwise(
      builder, loc, {count, builder.getI64Type()}, {},
      [&](OpBuilder &body, ValueRange) -> Value {
        Extent k =
            findExtent(linalg::IndexOp::create(body, loc, 0).getResult());
        return arith::IndexCastOp::create(body, loc, body.getI64Type(),
                                          buildExtent(body, loc, compute(k)));
      });
}

Parts OpenFourier::buildRoots(Value steps, const Extent &period) {
  Value turns = builder.convert(
      builder.reshape(steps, {findExtent(steps, 0), 1}), builder.getF64Type());
  Value angle = builder.mul(builder.div(turns, builder.count(turns, period)),
                            builder.constant(turns, -2 * llvm::numbers::pi));
  return llvm::map_to_vector(std::array{Kind::Cos, Kind::Sin}, [&](Kind kind) {
    return builder.convert(builder.apply(kind, angle), like.getType());
  });
}

Parts OpenFourier::multiply(ValueRange a, ValueRange b) {
  auto term = [&](int first, int second) {
    return builder.mul(a[first], b[second]);
  };
  Value realByReal = term(0, 0), realByImaginary = term(0, 1);
  return {builder.sub(realByReal, term(1, 1)),
          builder.add(realByImaginary, term(1, 0))};
}

Parts OpenFourier::buildPass(ValueRange signal, Value pass) {
  Extent half = buildPower(findExtent(pass));
  auto take = [&](const Extent &offset) {
    Value places = tabulate(length, [&](const Extent &k) {
      return k.floorDiv(2 * half) * half + mod(k, half) + offset;
    });
    return llvm::map_to_vector(signal, [&](Value part) -> Value {
      return GatherOp::create(builder, part, places, axis);
    });
  };
  Parts even = take(0), odd = take(length.floorDiv(2));
  Parts turned = multiply(odd, buildRoots(tabulate(length,
                                                   [&](const Extent &k) {
                                                     return mod(k, 2 * half);
                                                   }),
                                          2 * half));
  Parts next;
  for (auto [first, second, carry] : llvm::zip_equal(even, turned, signal))
    next.push_back(builder.retype(builder.add(first, second), carry.getType()));
  return next;
}

Parts OpenFourier::transform(ValueRange signal) {
  Value begin = builder.index(0), end = builder.index(passes),
        step = builder.index(1);
  return buildCountedLoop(
      builder, builder.getLoc(), begin, end, step, signal,
      [&](Value pass, ValueRange carries) { return buildPass(carries, pass); });
}

Parts OpenFourier::build(ValueRange signal) {
  Parts conjugate = buildRoots(
      tabulate(n, [&](const Extent &j) { return mod(j * j, 2 * n); }), 2 * n);
  Parts padded =
      llvm::map_to_vector(multiply(signal, conjugate), [&](Value part) {
        return builder.fit(part, axis, length);
      });

  // Between its two ends the chirp reaches no result that is kept.
  Parts chirp = buildRoots(tabulate(length,
                                    [&](const Extent &place) {
                                      Extent j =
                                          Extent::min(place, length - place);
                                      return 0 - mod(j * j, 2 * n);
                                    }),
                           2 * n);
  Extents column(shapeOf(like).size(), 1);
  column[axis] = length;
  for (Value &part : chirp)
    part =
        builder.reshape(builder.div(part, builder.count(like, length)), column);

  // Exchanging the parts before and after a transform inverts it.
  Parts spectrum = transform(padded);
  Parts product = multiply(spectrum, transform(chirp));
  Parts exchanged = transform({product[1], product[0]});
  Extents shape = findShape(like);
  Parts kept = llvm::map_to_vector(llvm::reverse(exchanged), [&](Value part) {
    return builder.slice(part, Shape(shape.size(), 0), shape);
  });
  return multiply(kept, conjugate);
}

Parts exg::transformOpenLength(SequenceBuilder &builder, ValueRange parts,
                               int64_t axis) {
  return OpenFourier(builder, parts.front(), axis).build(parts);
}
