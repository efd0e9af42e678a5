//===- SelectionExpansions.cpp - Ops that keep some elements --------------===//
//
// Each op fills a list of positions in a loop, and counts how many it has kept.
// A trip writes its position behind those whether or not it keeps it, and only
// the count moves on, so no branch depends on the data. A GPU finds the place
// of each element that a mask keeps by a running sum instead.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/Expand/SequenceBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// The positions that have been kept so far.
struct KeptList {
  static KeptList start(SequenceBuilder &builder, const Extent &room) {
    return {buildEmpty(builder, builder.getLoc(), {room, builder.getI64Type()}),
            builder.index(0)};
  }

  /// Returns where the next goes. There must be room for it.
  Value getEnd(SequenceBuilder &builder) const {
    return arith::MinUIOp::create(builder, count,
                                  builder.index(findExtent(positions, 0) - 1));
  }
  KeptList append(SequenceBuilder &builder, Value position, Value isKept) const;
  /// Returns those that count.
  Value finish(SequenceBuilder &builder) const;
  Extent checkCount(SequenceBuilder &builder) const {
    return Extent::of({ExtentOp::create(builder, count,
                                        builder.index(findExtent(positions, 0)))
                           .getResult()});
  }

  Value positions, count;
};
} // namespace

static Value toInteger(ImplicitLocOpBuilder &builder, Value index) {
  return arith::IndexCastOp::create(builder, builder.getI64Type(), index);
}

KeptList KeptList::append(SequenceBuilder &builder, Value position,
                          Value isKept) const {
  Value step =
      arith::IndexCastUIOp::create(builder, builder.getIndexType(), isKept);
  return {
      tensor::InsertOp::create(builder, position, positions, getEnd(builder)),
      arith::AddIOp::create(builder, count, step)};
}

Value KeptList::finish(SequenceBuilder &builder) const {
  return builder.slice(positions, 0, checkCount(builder));
}

static SmallVector<Value>
buildLoop(SequenceBuilder &builder, const Extent &trips, ValueRange inits,
          function_ref<SmallVector<Value>(Value counter, ValueRange carries)>
              buildBody) {
  Value begin = builder.index(0), end = builder.index(trips);
  return buildCountedLoop(builder, builder.getLoc(), begin, end,
                          builder.index(1), inits, buildBody);
}

/// Builds a list of `length` integers, from the position of each.
static Value
buildList(SequenceBuilder &builder, const Extent &length,
          function_ref<Value(ImplicitLocOpBuilder &, Value)> compute) {
  return buildElementwise(
      builder, builder.getLoc(), {length, builder.getI64Type()}, {},
      [&](OpBuilder &nested, ValueRange) {
        ImplicitLocOpBuilder body(builder.getLoc(), nested);
        return compute(body, linalg::IndexOp::create(body, 0));
      });
}

static Value take(SequenceBuilder &builder, Value source, Value positions,
                  int64_t axis = 0) {
  return buildGather(builder, builder.getLoc(), source, positions, axis);
}

//===----------------------------------------------------------------------===//
// Masks
//===----------------------------------------------------------------------===//

static Value buildTruePositions(SequenceBuilder &builder, Value mask,
                                const Extent &length) {
  KeptList none = KeptList::start(builder, length);
  if (length == 0)
    return none.positions;
  SmallVector<Value> all =
      buildLoop(builder, length, {none.positions, none.count},
                [&](Value position, ValueRange carries) -> SmallVector<Value> {
                  Value isKept =
                      tensor::ExtractOp::create(builder, mask, position);
                  KeptList next = KeptList{carries[0], carries[1]}.append(
                      builder, toInteger(builder, position), isKept);
                  return {next.positions, next.count};
                });
  return KeptList{all[0], all[1]}.finish(builder);
}

/// Builds the slices of each of `inputs` along its axis that `mask` keeps.
static SmallVector<Value>
compressOnGpu(SequenceBuilder &builder, Value mask,
              ArrayRef<std::pair<Value, int64_t>> inputs) {
  Extent length = findExtent(mask, 0);
  Value ones = builder.convert(mask, getCountType(builder, length));
  Value counts =
      scanOnGpu(builder, ones, 0, [](ElementBuilder &body, Value a, Value b) {
        return body.add(a, b);
      });
  Value total = buildFirstElement(builder, builder.getLoc(),
                                  ReduceOp::create(builder, ReduceKind::Sum,
                                                   ones, ArrayRef<int64_t>{0},
                                                   /*keep_dims=*/false));
  Extent kept = Extent::of(
      {ExtentOp::create(builder, ElementBuilder(builder).toIndex(total),
                        builder.index(length))
           .getResult()});
  return llvm::map_to_vector(inputs, [&](const auto &given) {
    Value input = given.first;
    int64_t axis = given.second;
    Extents shape = findShape(input);
    shape[axis] = kept;
    Value dest = buildEmpty(builder, builder.getLoc(),
                            {shape, getElementTypeOrSelf(input)});
    if (llvm::is_contained(shape, 0))
      return dest;
    return buildPut(builder, input, dest,
                    indexAll({mask, counts}, builder.getAffineDimExpr(axis)),
                    [&](ElementBuilder &body, ValueRange elements) {
                      SmallVector<Value> at = body.loops(shape.size());
                      Value count =
                          body.select(elements[0], body.toIndex(elements[1]),
                                      body.index(0));
                      at[axis] = body.sub(count, body.index(1));
                      return at;
                    });
  });
}

static SmallVector<Value> expandCompress(CompressOp op,
                                         RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extent length = findExtent(op.getInput(), op.getAxis());
  Value mask = builder.expect(op.getMask(), length);
  if (expandsForGpu(op) && length != 0)
    return compressOnGpu(builder, mask,
                         {{op.getInput(), op.getAxis()},
                          {buildList(builder, length, toInteger), 0}});
  Value positions = buildTruePositions(builder, mask, length);
  return {take(builder, op.getInput(), positions, op.getAxis()), positions};
}

//===----------------------------------------------------------------------===//
// Distinct slices
//===----------------------------------------------------------------------===//

/// Builds the order of the rows of `matrix`, by a stable sort for each column,
/// from the last to the first.
static Value buildRowOrder(SequenceBuilder &builder, Value matrix) {
  Extent rows = findExtent(matrix, 0), columns = findExtent(matrix, 1);
  auto sort = [&](Value column) {
    return SortOp::create(builder, builder.reshape(column, rows), /*axis=*/0,
                          /*descending=*/false)
        .getIndices();
  };
  if (columns == 1)
    return sort(matrix);
  Value order = buildList(builder, rows, toInteger);
  if (columns == 0)
    return order;
  return buildLoop(builder, columns, order,
                   [&](Value done, ValueRange carries) -> SmallVector<Value> {
                     Value position = arith::SubIOp::create(
                         builder, builder.index(columns - 1), done);
                     UnitSlice slice = UnitSlice(builder, builder.getLoc(),
                                                 TensorSpec::of(matrix))
                                           .narrow(1, {position});
                     Value column = slice.extract(
                         builder, builder.getLoc(),
                         slice.getType(getElementTypeOrSelf(matrix)), matrix);
                     Value next =
                         take(builder, carries.front(),
                              sort(take(builder, column, carries.front())));
                     return {builder.retype(next, order.getType())};
                   })
      .front();
}

/// Builds whether each row of `sorted` is the first of its kind.
static Value buildIsNew(SequenceBuilder &builder, Value sorted,
                        const Extent &rows) {
  using Kind = ElementwiseKind;
  Value own = buildList(builder, rows, toInteger);
  Value before =
      buildList(builder, rows, [](ImplicitLocOpBuilder &body, Value row) {
        Value one = arith::ConstantIndexOp::create(body, 1);
        return toInteger(
            body, arith::SubIOp::create(
                      body, arith::MaxUIOp::create(body, row, one), one));
      });
  Value previous = take(builder, sorted, before);
  Value differs = builder.apply(Kind::Ne, {sorted, previous});
  // NaNs come last. So a number can follow one only if an earlier column
  // differs.
  if (getElementTypeOrSelf(sorted).isFloat())
    differs = builder.apply(
        Kind::And, {differs, builder.apply(Kind::Eq, {previous, previous})});
  Value anyDiffers =
      ReduceOp::create(builder, ReduceKind::Any, differs, ArrayRef<int64_t>{1},
                       /*keep_dims=*/false);
  return builder.apply(Kind::Or,
                       {anyDiffers, builder.apply(Kind::Eq, {own, before})});
}

/// Builds the distance from each of `starts` to the next, or to `end`.
static Value buildGaps(SequenceBuilder &builder, Value starts,
                       const Extent &end) {
  Extent count = findExtent(starts, 0);
  return buildList(
      builder, count, [&](ImplicitLocOpBuilder &body, Value position) -> Value {
        Value last = buildExtent(body, body.getLoc(), count - 1);
        Value next = arith::MinUIOp::create(
            body,
            arith::AddIOp::create(body, position,
                                  arith::ConstantIndexOp::create(body, 1)),
            last);
        Value isLast = arith::CmpIOp::create(body, arith::CmpIPredicate::eq,
                                             position, last);
        Value beyond = toInteger(body, buildExtent(body, body.getLoc(), end));
        Value stop = arith::SelectOp::create(
            body, isLast, beyond,
            tensor::ExtractOp::create(body, starts, next));
        return arith::SubIOp::create(
            body, stop, tensor::ExtractOp::create(body, starts, position));
      });
}

static SmallVector<Value> expandUnique(UniqueOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents others = findShape(op.getInput());
  Extent rows = others[op.getAxis()];
  others.erase(others.begin() + op.getAxis());
  Value list = buildEmpty(builder, op.getLoc(), {rows, builder.getI64Type()});
  if (rows == 0)
    return {op.getInput(), list, list, list};

  Value matrix =
      builder.reshape(builder.moveAxis(op.getInput(), op.getAxis(), 0),
                      {rows, multiplyAll(others)});
  Value order = buildRowOrder(builder, matrix);
  Value isNew = buildIsNew(builder, take(builder, matrix, order), rows);
  auto firsts = CompressOp::create(builder, order, isNew, /*axis=*/0);
  Value first = firsts.getResult(0), starts = firsts.getResult(1);

  Value inverse = list;
  if (!op.getInverse().use_empty()) {
    Value seen = CumulativeOp::create(
        builder, ReduceKind::Sum, builder.convert(isNew, builder.getI64Type()),
        /*axis=*/0, /*exclusive=*/false, /*reverse=*/false);
    inverse =
        ScatterOp::create(builder, builder.sub(seen, builder.indices({}, 1)),
                          list, order, /*axis=*/0);
  }
  return {take(builder, op.getInput(), first, op.getAxis()), first, inverse,
          buildGaps(builder, starts, rows)};
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

/// The low end of each of the two axes, and then the high ends.
using Box = SmallVector<Value, 4>;
static constexpr int64_t kNumEnds = 4;

static Box readBox(SequenceBuilder &builder, Value boxes, Value row) {
  Box box;
  for (int64_t end : llvm::seq(kNumEnds))
    box.push_back(tensor::ExtractOp::create(
        builder, boxes, ValueRange{row, builder.index(end)}));
  for (int64_t axis : {0, 1}) {
    Value low = arith::MinimumFOp::create(builder, box[axis], box[axis + 2]);
    box[axis + 2] =
        arith::MaximumFOp::create(builder, box[axis], box[axis + 2]);
    box[axis] = low;
  }
  return box;
}

/// Builds the intersection over the union. It is NaN for two empty boxes.
static Value buildOverlap(ImplicitLocOpBuilder &builder, const Box &a,
                          const Box &b) {
  Value zero = arith::ConstantOp::create(
      builder, builder.getZeroAttr(a.front().getType()));
  auto choose = [&](arith::CmpFPredicate predicate, Value x, Value y) -> Value {
    return arith::SelectOp::create(
        builder, arith::CmpFOp::create(builder, predicate, x, y), x, y);
  };
  auto buildArea = [&](const Box &box) -> Value {
    auto buildSide = [&](int64_t axis) {
      return choose(arith::CmpFPredicate::OGT,
                    arith::SubFOp::create(builder, box[axis + 2], box[axis]),
                    zero);
    };
    Value side = buildSide(0);
    return arith::MulFOp::create(builder, side, buildSide(1));
  };
  Box shared;
  for (int64_t end : llvm::seq(kNumEnds))
    shared.push_back(
        choose(end < 2 ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT,
               a[end], b[end]));
  Value intersection = buildArea(shared), first = buildArea(a);
  Value sum = arith::AddFOp::create(builder, first, buildArea(b));
  return arith::DivFOp::create(
      builder, intersection, arith::SubFOp::create(builder, sum, intersection));
}

/// Builds whether `box` overlaps none of the first `count` boxes whose `ends`
/// are given by more than `most`.
static Value buildIsApart(SequenceBuilder &builder, const Box &box,
                          ValueRange ends, const Extent &count, Value most) {
  auto kept = llvm::map_to_vector(
      ends, [&](Value list) { return builder.slice(list, 0, count); });
  return buildAllOf(
      builder, builder.getLoc(), kept,
      SmallVector<AffineMap>(kNumEnds, builder.getDimIdentityMap()),
      [&](OpBuilder &nested, ValueRange other) -> Value {
        ImplicitLocOpBuilder body(builder.getLoc(), nested);
        return arith::CmpFOp::create(body, arith::CmpFPredicate::ULE,
                                     buildOverlap(body, box, other), most);
      });
}

/// Builds how many of `count` boxes can be kept.
static Extent buildRoom(SequenceBuilder &builder, const Extent &count,
                        Value limit) {
  Extent room = Extent::min(count, Extent::max(findExtent(limit), 0));
  if (followsFromSizes(room))
    return room;
  Value size = builder.index(room);
  return Extent::of(
      {ExtentOp::create(builder, size, builder.index(count)).getResult()});
}

static SmallVector<Value> expandSuppressBoxes(SuppressBoxesOp op,
                                              RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extent count = findExtent(op.getScores(), 0);
  Value boxes = builder.expect(op.getBoxes(), {count, kNumEnds});
  Extent room = buildRoom(builder, count, op.getLimit());
  KeptList none = KeptList::start(builder, room);
  if (room == 0)
    return {none.positions};

  Value order =
      SortOp::create(builder, op.getScores(), /*axis=*/0, /*descending=*/true)
          .getIndices();
  Value sorted = take(builder, boxes, order),
        most = buildFirstElement(builder, op.getLoc(), op.getOverlap());
  SmallVector<Value> inits = {none.positions, none.count};
  inits.append(kNumEnds,
               buildEmpty(builder, op.getLoc(), {room, most.getType()}));
  SmallVector<Value> all = buildLoop(
      builder, count * Extent::min(room, 1), inits,
      [&](Value rank, ValueRange carries) {
        KeptList kept{carries[0], carries[1]};
        ValueRange ends = carries.take_back(kNumEnds);
        Box box = readBox(builder, sorted, rank);
        Value isApart =
            buildIsApart(builder, box, ends, kept.checkCount(builder), most);
        KeptList longer = kept.append(
            builder, tensor::ExtractOp::create(builder, order, rank), isApart);
        SmallVector<Value> next = {longer.positions, longer.count};
        for (auto [end, list] : llvm::zip_equal(box, ends))
          next.push_back(tensor::InsertOp::create(builder, end, list,
                                                  kept.getEnd(builder)));
        return next;
      });

  Operation *yield =
      all.front().getDefiningOp<ForOp>().getBody()->getTerminator();
  OpBuilder::InsertPoint after = builder.saveInsertionPoint();
  builder.setInsertionPoint(yield);
  Value hasRoom =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                            yield->getOperand(1), builder.index(room));
  ConditionOp::create(builder, hasRoom, yield->getOperands());
  rewriter.eraseOp(yield);
  builder.restoreInsertionPoint(after);
  return {KeptList{all[0], all[1]}.finish(builder)};
}

void exg::attachSelectionSequences(MLIRContext *context) {
  attachSequences<expandCompress, expandUnique, expandSuppressBoxes>(context);
}
