//===- MatrixExpansions.cpp - Cholesky factors and triangular solves ------===//
//
// Both are an *elimination*: a loop whose trip j divides row j of a matrix by a
// pivot, and subtracts multiples of it from the rows that are still to come.
//
//   solve      the matrix is the right-hand side; pivot and multiples come from
//              column j of the triangle
//   Cholesky   the matrix is the transposed input; the pivot is the root of its
//              diagonal, and the multiples are the divided row itself
//
// Each trip visits all rows, and selects those that change. That keeps the
// shapes static, and the selects fold away where the loop is unrolled.
//
//===----------------------------------------------------------------------===//

#include "IR/Sizes.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/Scalars.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Numbers that are real or complex
//===----------------------------------------------------------------------===//

static bool isComplex(Value number) {
  return isa<ComplexType>(number.getType());
}

template <typename RealOp, typename ComplexOp>
static Value applyToField(ElementBuilder &body, Value a, Value b) {
  return isComplex(a) ? body.apply<ComplexOp>(a, b) : body.apply<RealOp>(a, b);
}

static Value divide(ElementBuilder &body, Value a, Value b) {
  return applyToField<arith::DivFOp, complex::DivOp>(body, a, b);
}

static Value getRealPart(ElementBuilder &body, Value number) {
  return isComplex(number) ? complex::ReOp::create(body, number) : number;
}

static Value makeNumber(ElementBuilder &body, Type type, Value real) {
  if (real.getType() == type)
    return real;
  return complex::CreateOp::create(body, type, real,
                                   buildZero(body, real.getType()));
}

//===----------------------------------------------------------------------===//
// Elimination
//===----------------------------------------------------------------------===//

namespace {
/// Builds ops on a batch of matrices of one shape.
class MatrixBuilder {
public:
  MatrixBuilder(SequenceBuilder &builder, ArrayRef<Extent> shape, Type element)
      : builder(builder), shape(shape), element(element),
        rowDim(shape.size() - 2) {}

  using Compute = function_ref<Value(ElementBuilder &, ValueRange)>;
  /// Builds a row for each matrix. `compute` takes its element of row `row` of
  /// `matrices`, and then the pivot: element (`row`, `row`) of `pivots`.
  Value buildRow(Value matrices, Value pivots, Value row, Compute compute);
  /// Builds `matrices` with `values` as row `row`, and less `multiples[i] *
  /// values` in each row i on its far side.
  Value eliminate(Value matrices, Value row, Value values, Value multiples,
                  bool conjugates, bool goesUp);
  /// Builds the loop over the rows.
  Value repeat(Value matrices,
               function_ref<Value(Value matrices, Value trip)> step);
  /// Takes a row or column from `matrices`, or an element for two `positions`.
  Value take(Value matrices, size_t dim, ArrayRef<OpFoldResult> positions);

  /// Returns the loops of the batch, and then `others`, counted after them.
  SmallVector<AffineExpr> getIndices(ArrayRef<unsigned> others) const;

private:
  SequenceBuilder &builder;
  Extents shape;
  Type element;
  size_t rowDim;
};
} // namespace

SmallVector<AffineExpr>
MatrixBuilder::getIndices(ArrayRef<unsigned> others) const {
  SmallVector<AffineExpr> indices = getLoops(builder.getContext(), 0, rowDim);
  for (unsigned other : others)
    indices.push_back(builder.getAffineDimExpr(rowDim + other));
  return indices;
}

Value MatrixBuilder::take(Value matrices, size_t dim,
                          ArrayRef<OpFoldResult> positions) {
  Shape kept(shapeOf(matrices));
  kept.erase(kept.begin() + dim, kept.begin() + dim + positions.size());
  return UnitSlice(builder, builder.getLoc(), TensorSpec::of(matrices))
      .narrow(dim, positions)
      .extract(builder, builder.getLoc(), tensorTypeOf(matrices).clone(kept),
               matrices);
}

Value MatrixBuilder::buildRow(Value matrices, Value pivots, Value row,
                              Compute compute) {
  Extents rowShape = shape;
  rowShape.erase(rowShape.begin() + rowDim);
  return buildTensors(builder, rowShape, element,
                      {{take(matrices, rowDim, {row}), getIndices(0)},
                       {take(pivots, rowDim, {row, row}), getIndices({})}},
                      [&](ElementBuilder &body, ValueRange elements) {
                        return SmallVector<Value>{compute(body, elements)};
                      })
      .front();
}

Value MatrixBuilder::eliminate(Value matrices, Value row, Value values,
                               Value multiples, bool conjugates, bool goesUp) {
  auto update = [&](ElementBuilder &body, ValueRange elements) {
    Value old = elements[0], value = elements[1], multiple = elements[2];
    if (conjugates && isComplex(multiple))
      multiple = complex::ConjOp::create(body, multiple);
    Value reduced = applyToField<arith::SubFOp, complex::SubOp>(
        body, old,
        applyToField<arith::MulFOp, complex::MulOp>(body, multiple, value));
    Value own = body.loop(rowDim);
    Value isToCome = goesUp ? body.isBelow(own, row) : body.isBelow(row, own);
    return body.choose(isToCome, reduced,
                       body.select(body.isEqual(own, row), value, old));
  };
  return buildTensors(builder, shape, element,
                      {{matrices, getIndices({0, 1})},
                       {values, getIndices(1)},
                       {multiples, getIndices(0)}},
                      update)
      .front();
}

Value MatrixBuilder::repeat(Value matrices,
                            function_ref<Value(Value, Value)> step) {
  Value zero = builder.index(0), end = builder.index(shape[rowDim]);
  return buildCountedLoop(
             builder, builder.getLoc(), zero, end, builder.index(1), matrices,
             [&](Value trip, ValueRange carries) {
               return SmallVector<Value>{builder.retype(
                   step(carries.front(), trip), matrices.getType())};
             })
      .front();
}

static SmallVector<Value> expandCholesky(CholeskyOp op,
                                         RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getInput());
  size_t rowDim = shape.size() - 2;
  shape.back() = shape[rowDim];
  Value input = builder.expect(op.getInput(), shape);
  if (llvm::is_contained(shape, 0))
    return {buildEmpty(builder, op.getLoc(), TensorSpec::of(input))};
  input = builder.moveAxis(builder.widen(input), rowDim, rowDim + 1);
  Type element = getElementTypeOrSelf(input);
  MatrixBuilder matrices(builder, shape, element);
  Value upper = matrices.repeat(input, [&](Value rest, Value row) {
    Value values = matrices.buildRow(
        rest, rest, row, [&](ElementBuilder &body, ValueRange elements) {
          Value root = makeNumber(
              body, element,
              math::SqrtOp::create(body, getRealPart(body, elements[1])));
          return body.select(body.isEqual(body.loop(rowDim), row), root,
                             divide(body, elements[0], root));
        });
    return matrices.eliminate(rest, row, values, values, /*conjugates=*/true,
                              /*goesUp=*/false);
  });

  // A pivot that is not positive spoils all later ones.
  auto finish = [&](ElementBuilder &body, ValueRange elements) {
    SmallVector<Value> corner = body.loops(rowDim);
    corner.append(2, body.index(shape.back() - 1));
    Value last = getRealPart(body, body.read(upper, corner).front());
    Value isDefinite = arith::CmpFOp::create(
        body, arith::CmpFPredicate::OGT, last, buildZero(body, last.getType()));
    Value nan =
        arith::ConstantOp::create(body, body.getFloatAttr(last.getType(), NAN));
    return body.choose(
        body.isBelow(body.loop(rowDim), body.loop(rowDim + 1)),
        buildZero(body, element),
        body.select(isDefinite, elements[0], makeNumber(body, element, nan)));
  };
  Value lower = buildTensors(builder, shape, element,
                             {{upper, matrices.getIndices({1, 0})}}, finish)
                    .front();
  return {builder.convert(lower, op.getType())};
}

static SmallVector<Value> expandTriangularSolve(TriangularSolveOp op,
                                                RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getRhs()), square = shape;
  size_t rowDim = shape.size() - 2;
  square.back() = shape[rowDim];
  Value triangle = builder.widen(builder.expect(op.getMatrix(), square));
  if (llvm::is_contained(shape, 0))
    return {buildEmpty(builder, op.getLoc(), TensorSpec::of(op.getRhs()))};
  MatrixBuilder matrices(builder, shape, getElementTypeOrSelf(triangle));
  Value solution = matrices.repeat(builder.widen(op.getRhs()), [&](Value rest,
                                                                   Value row) {
    if (op.getUpper())
      row =
          arith::SubIOp::create(builder, builder.index(shape[rowDim] - 1), row);
    Value values = matrices.buildRow(
        rest, triangle, row, [&](ElementBuilder &body, ValueRange elements) {
          return op.getUnitDiagonal() ? elements[0]
                                      : divide(body, elements[0], elements[1]);
        });
    return matrices.eliminate(rest, row, values,
                              matrices.take(triangle, rowDim + 1, {row}),
                              /*conjugates=*/false, op.getUpper());
  });
  return {builder.convert(solution, op.getType())};
}

void exg::attachMatrixSequences(MLIRContext *context) {
  attachSequences<expandCholesky, expandTriangularSolve>(context);
}
