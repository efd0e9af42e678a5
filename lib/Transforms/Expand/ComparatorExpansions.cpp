//===- ComparatorExpansions.cpp - Sorting by a comparator -----------------===//
//
// Most comparators compute a number from each item, its *key*, and compare the
// two. Those become an `exg.sort` of the keys, and a gather.
//
// Any other takes a merge sort. In each round, every place of the result finds
// on its own how many of the places before it are filled from the left one of
// its two runs, by bisection. That tells which item is its own.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/SequenceBuilder.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Comparators of keys
//===----------------------------------------------------------------------===//

namespace {
/// Tells whether one value is for the second item what another is for the
/// first.
class Mirror {
public:
  explicit Mirror(Block &comparator) : comparator(comparator) {}

  bool reflects(Value first, Value second);

private:
  Block &comparator;
  DenseSet<std::pair<Value, Value>> proved;
};

struct KeyOrder {
  /// The key of the first item.
  Value key;
  bool isDescending, isUnsigned;
};
} // namespace

bool Mirror::reflects(Value first, Value second) {
  if (first.getParentBlock() != &comparator ||
      second.getParentBlock() != &comparator)
    return first == second;
  if (auto argument = dyn_cast<BlockArgument>(first)) {
    unsigned partner =
        argument.getArgNumber() + comparator.getNumArguments() / 2;
    return partner < comparator.getNumArguments() &&
           second == comparator.getArgument(partner);
  }
  // A pair that fails ends the whole comparison.
  if (!proved.insert({first, second}).second)
    return true;
  Operation *a = first.getDefiningOp(), *b = second.getDefiningOp();
  return b && a->getNumResults() == 1 && a->getNumRegions() == 0 &&
         a->getName() == b->getName() && first.getType() == second.getType() &&
         a->getAttrDictionary() == b->getAttrDictionary() &&
         llvm::equal(a->getOperands(), b->getOperands(),
                     [&](Value x, Value y) { return reflects(x, y); });
}

static std::optional<KeyOrder> findKeyOrder(Block &comparator) {
  Operation *test = comparator.back().getOperand(0).getDefiningOp();
  if (!isa_and_present<arith::CmpIOp, arith::CmpFOp>(test) ||
      test->getOperand(0).getParentBlock() != &comparator ||
      !Mirror(comparator).reflects(test->getOperand(0), test->getOperand(1)))
    return std::nullopt;
  Value key = test->getOperand(0);
  if (auto floats = dyn_cast<arith::CmpFOp>(test)) {
    bool isDescending = floats.getPredicate() == arith::CmpFPredicate::OGT;
    if (!isDescending && floats.getPredicate() != arith::CmpFPredicate::OLT)
      return std::nullopt;
    return KeyOrder{key, isDescending, /*isUnsigned=*/false};
  }
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = cast<arith::CmpIOp>(test).getPredicate();
  bool isDescending =
      predicate == Predicate::sgt || predicate == Predicate::ugt;
  bool isUnsigned = predicate == Predicate::ult || predicate == Predicate::ugt;
  if ((!isDescending && !isUnsigned && predicate != Predicate::slt) ||
      llvm::none_of(ArrayRef({8, 16, 32, 64}),
                    [&](int width) { return key.getType().isInteger(width); }))
    return std::nullopt;
  return KeyOrder{key, isDescending, isUnsigned};
}

/// Reads, from `items`, the one at `position` along `axis` of the present row.
static SmallVector<Value> readItem(ElementBuilder &body, ValueRange items,
                                   int64_t axis, Value position) {
  SmallVector<Value> at = body.loops(shapeOf(items.front()).size());
  at[axis] =
      body.min(position, body.index(findExtent(items.front(), axis) - 1));
  return body.read(items, at);
}

static SmallVector<Value> sortByKeys(SequenceBuilder &builder, SortByOp op,
                                     ValueRange items, const KeyOrder &order) {
  Extents shape = findShape(items.front());
  SmallVector<AffineExpr> all = getLoops(builder.getContext(), 0, shape.size());
  auto computeKey = [&](ElementBuilder &body,
                        ValueRange item) -> SmallVector<Value> {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(), llvm::concat<Value>(item, item));
    for (Operation &step : op.getBody()->without_terminator())
      body.clone(step, mapping);
    Value key = mapping.lookup(order.key);
    if (!order.isUnsigned)
      return {key};
    APInt sign = APInt::getSignMask(key.getType().getIntOrFloatBitWidth());
    return {body.apply<arith::XOrIOp>(
        key, arith::ConstantIntOp::create(body, key.getType(), sign))};
  };
  Value keys = buildTensors(builder, shape, order.key.getType(),
                            indexAll(items, all), computeKey)
                   .front();
  Value positions =
      SortOp::create(builder, keys, op.getAxis(), order.isDescending)
          .getIndices();
  return buildTensors(
      builder, shape, getElementTypes(items), indexAll(positions, all),
      [&](ElementBuilder &body, ValueRange position) {
        return readItem(body, items, op.getAxis(),
                        arith::IndexCastOp::create(body, body.getIndexType(),
                                                   position.front()));
      });
}

//===----------------------------------------------------------------------===//
// Other comparators
//===----------------------------------------------------------------------===//

namespace {
/// What one place of the result knows, in a round that merges runs of `width`.
struct Merge {
  Merge(ElementBuilder &body, SortByOp op, ValueRange items, Value width);

  /// Whether item `left` of the left run comes before the item of the right run
  /// with which it competes for this place.
  Value isLeftNext(Value left) const;
  SmallVector<Value> readLeft(Value left) const {
    return readItem(body, items, axis, body.add(start, left));
  }
  SmallVector<Value> readRight(Value left) const {
    return readItem(body, items, axis, getRightPosition(left));
  }
  Value getRightPosition(Value left) const {
    return body.add(body.add(start, width), body.sub(rank, left));
  }

  ElementBuilder &body;
  Region &comparator;
  ValueRange items;
  int64_t axis;
  /// The place is number `rank` in a pair of runs that begins at `start`.
  Value width, rank, start;
};
} // namespace

Merge::Merge(ElementBuilder &body, SortByOp op, ValueRange items, Value width)
    : body(body), comparator(op.getComparator()), items(items),
      axis(op.getAxis()), width(width) {
  Value place = body.loop(axis);
  rank = body.both(place, body.sub(body.add(width, width), body.index(1)));
  start = body.sub(place, rank);
}

Value Merge::isLeftNext(Value left) const {
  Value hasRight = body.both(
      body.isBelow(body.sub(rank, left), width),
      body.isWithin(getRightPosition(left), findExtent(items.front(), axis)));
  Value isRightFirst =
      body.evaluate(comparator, readRight(left), readLeft(left)).front();
  return body.both(body.isBelow(left, width),
                   body.negate(body.both(hasRight, isRightFirst)));
}

static SmallVector<Value> mergeRuns(SequenceBuilder &builder, SortByOp op,
                                    ValueRange items, Value round) {
  Location loc = builder.getLoc();
  Extents shape = findShape(items.front());
  SmallVector<AffineExpr> all = getLoops(builder.getContext(), 0, shape.size());
  Type index = builder.getIndexType();
  Value zero = builder.index(0), one = builder.index(1);
  Value width = arith::ShLIOp::create(builder, one, round);
  auto bisect = [&](Value trip, ValueRange counts) {
    Value step = arith::ShRUIOp::create(builder, width, trip);
    return buildTensors(builder, shape, index, indexAll(counts, all),
                        [&](ElementBuilder &body, ValueRange count) {
                          Merge merge(body, op, items, width);
                          Value more = body.add(count.front(), step),
                                last = body.sub(more, one);
                          // Item `last` lies before this place if it wins the
                          // one before.
                          Value isTaken = body.isBelow(last, merge.rank);
                          merge.rank = body.sub(merge.rank, one);
                          return body.choose(
                              body.both(isTaken, merge.isLeftNext(last)), more,
                              count);
                        });
  };
  SmallVector<Value> counts = buildCountedLoop(
      builder, loc, zero, arith::AddIOp::create(builder, round, one), one,
      buildFill(builder, loc, {shape, index}, zero), bisect);
  return buildTensors(
      builder, shape, getElementTypes(items), indexAll(counts, all),
      [&](ElementBuilder &body, ValueRange count) {
        Merge merge(body, op, items, width);
        Value left = count.front();
        return body.choose(merge.isLeftNext(left), merge.readLeft(left),
                           merge.readRight(left));
      });
}

static SmallVector<Value> expandSortBy(SortByOp op, RewriterBase &rewriter) {
  SequenceBuilder builder(op, rewriter);
  Extents shape = findShape(op.getInputs().front());
  SmallVector<Value> items = builder.expectAll(op.getInputs(), shape);
  if (std::optional<KeyOrder> order = findKeyOrder(*op.getBody()))
    return sortByKeys(builder, op, items, *order);
  for (Value &item : items)
    item = builder.retype(item,
                          TensorSpec(shape, getElementTypeOrSelf(item)).type);
  Value rounds =
      builder.index(buildLog2(builder, op.getLoc(), shape[op.getAxis()]));
  Value zero = builder.index(0);
  return buildCountedLoop(builder, op.getLoc(), zero, rounds, builder.index(1),
                          items, [&](Value round, ValueRange runs) {
                            return mergeRuns(builder, op, runs, round);
                          });
}

void exg::attachComparatorSequences(MLIRContext *context) {
  attachSequences<expandSortBy>(context);
}
