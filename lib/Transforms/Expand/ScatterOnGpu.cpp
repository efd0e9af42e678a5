//===- ScatterOnGpu.cpp - Many updates at once ----------------------------===//
//
// The number of the place that a slice goes to is its *key*. A stable sort by
// key brings the slices of each place together, in their order. They are
// combined, and one of them stores the outcome, so that no two threads write
// one element.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/OnGpu.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

Value exg::buildPut(
    SequenceBuilder &builder, Value values, Value dest,
    ArrayRef<IndexedTensor> inputs,
    function_ref<SmallVector<Value>(ElementBuilder &, ValueRange)> locate) {
  // Only a generic with one result can be fused.
  SmallVector<Value> indices =
      llvm::map_to_vector(llvm::seq(shapeOf(dest).size()), [&](size_t dim) {
        return buildTensor(builder, findShape(values), builder.getIndexType(),
                           inputs,
                           [&](ElementBuilder &body, ValueRange elements) {
                             return locate(body, elements)[dim];
                           });
      });
  return PutOp::create(builder, dest, values, indices);
}

bool Scatter::paysOnGpu(Operation *op, const Extent &slices) {
  constexpr int64_t kMaxTrips = 16;
  return expandsForGpu(op) && op->getNumResults() == 1 &&
         !isa<ComplexType>(getElementTypeOrSelf(op->getResult(0))) &&
         findGreatest(slices).value_or(INT64_MAX) > kMaxTrips;
}

/// Whether `combiner` ignores the old element.
static bool replaces(Region *combiner) {
  return !combiner ||
         combiner->front().back().getOperand(0) == combiner->getArgument(1);
}

/// Whether updates can be combined with each other before the old element.
static bool isAssociative(Region &combiner) {
  Operation *op = combiner.front().back().getOperand(0).getDefiningOp();
  return op && op->getNumOperands() == 2 && linalg::getCombinerOpKind(op) &&
         llvm::all_of(combiner.getArguments(), [&](Value argument) {
           return llvm::is_contained(op->getOperands(), argument);
         });
}

namespace {
/// The slices are listed along one dimension, `listDim`, of `slices`.
class Scatterer {
public:
  Scatterer(SequenceBuilder &builder, const Scatter &scatter)
      : builder(builder), scatter(scatter), whole(findShape(scatter.dest)),
        listDim(scatter.axes.back() + 1 - scatter.axes.size()) {}

  Value run();

private:
  Extent countPlaces() const;
  Value buildKeys();
  Value listSlices();
  void sort();
  Value combineAtOnce();
  Value combineInTurn();

  Value readKey(ElementBuilder &body, Value position) const {
    return body.toIndex(body.read(keys, body.limit(position, keys, 0)).front());
  }
  /// Whether there is a slice at `other`, with the key of that at `own`.
  Value hasSameKey(ElementBuilder &body, Value own, Value other) const;
  SmallVector<Value> locate(ElementBuilder &body, Value key) const;
  Value readOld(ElementBuilder &body) const;
  Value combine(ElementBuilder &body, Value old, Value update) const {
    return body.evaluate(*scatter.combiner, old, update).front();
  }

  SequenceBuilder &builder;
  const Scatter &scatter;
  Extents whole;
  int64_t listDim;
  Value keys, slices;
};
} // namespace

Extent Scatterer::countPlaces() const {
  return multiplyAll(llvm::map_to_vector(
      scatter.axes, [&](int64_t axis) { return whole[axis]; }));
}

/// A slice that is left out gets the key beyond the last place.
Value Scatterer::buildKeys() {
  Extents listed = llvm::map_to_vector(scatter.listDims, [&](int64_t dim) {
    return findExtent(scatter.updates, dim);
  });
  Type type = getCountType(builder, countPlaces());
  auto number = [&](ElementBuilder &body, ValueRange) {
    Value key = body.index(0), isInside = body.truth(true);
    for (auto [axis, index] :
         llvm::zip_equal(scatter.axes, scatter.locate(body))) {
      isInside = body.both(isInside, body.isWithin(index, whole[axis]));
      key = body.add(body.apply<arith::MulIOp>(key, body.index(whole[axis])),
                     index);
    }
    return arith::IndexCastOp::create(
        body, type, body.select(isInside, key, body.index(countPlaces())));
  };
  return builder.reshape(buildTensor(builder, listed, type, {}, number),
                         {1, multiplyAll(listed)});
}

Value Scatterer::listSlices() {
  Extents given = findShape(scatter.updates), shape;
  SmallVector<int64_t> order;
  for (auto [dim, extent] : llvm::enumerate(given)) {
    if (llvm::is_contained(scatter.listDims, dim))
      continue;
    order.push_back(dim);
    shape.push_back(extent);
  }
  order.insert(order.begin() + listDim, scatter.listDims.begin(),
               scatter.listDims.end());
  shape.insert(shape.begin() + listDim, findExtent(keys, 1));
  bool movesNothing = llvm::is_sorted(llvm::filter_to_vector(
      order, [&](int64_t dim) { return given[dim] != 1; }));
  return builder.reshape(
      movesNothing ? scatter.updates
                   : TransposeOp::create(builder, scatter.updates, order),
      shape);
}

/// Single elements move along with their keys, which saves a scattered read.
void Scatterer::sort() {
  Extents shape = findShape(slices), row = findShape(keys);
  bool areElements = multiplyAll(shape) == row[1];
  Value carried =
      areElements
          ? builder.reshape(slices, row)
          : buildPositionsAlong(builder, row, 1, getCountType(builder, row[1]));
  SmallVector<Value> sorted = sortOnGpu(builder, {keys, carried}, row[1]);
  keys = builder.reshape(sorted[0], row[1]);
  slices = areElements
               ? builder.reshape(sorted[1], shape)
               : buildGather(builder, builder.getLoc(), slices,
                             builder.reshape(sorted[1], row[1]), listDim);
}

Value Scatterer::hasSameKey(ElementBuilder &body, Value own,
                            Value other) const {
  Value key = readKey(body, own);
  Value exists = body.isWithin(other, findExtent(keys, 0));
  return body.both(exists, body.isEqual(readKey(body, other), key));
}

/// Returns the place in the destination of the present element of `slices`.
SmallVector<Value> Scatterer::locate(ElementBuilder &body, Value key) const {
  SmallVector<Value> at = body.loops(shapeOf(slices).size()), along;
  for (int64_t axis : llvm::reverse(llvm::drop_begin(scatter.axes))) {
    Value size = body.index(Extent::max(whole[axis], 1));
    along.push_back(body.apply<arith::RemUIOp>(key, size));
    key = body.apply<arith::DivUIOp>(key, size);
  }
  along.push_back(key);
  at.erase(at.begin() + listDim);
  for (int64_t axis : scatter.axes)
    at.insert(at.begin() + axis, along.pop_back_val());
  return at;
}

Value Scatterer::readOld(ElementBuilder &body) const {
  SmallVector<Value> at = locate(body, readKey(body, body.loop(listDim)));
  for (auto [dim, index] : llvm::enumerate(at))
    index = body.limit(index, scatter.dest, dim);
  return body.read(scatter.dest, at).front();
}

/// Leaves the new elements with the last slice of each key.
Value Scatterer::combineAtOnce() {
  Value totals = scanOnGpu(
      builder, slices, listDim,
      [&](ElementBuilder &body, Value a, Value b) {
        return combine(body, a, b);
      },
      keys);
  Extents shape = findShape(slices);
  return buildTensor(
      builder, shape, getElementTypeOrSelf(slices),
      indexAll(totals, getLoops(builder.getContext(), 0, shape.size())),
      [&](ElementBuilder &body, ValueRange total) {
        return combine(body, readOld(body), total.front());
      });
}

/// Likewise, but the thread of that slice goes through all of its key.
Value Scatterer::combineInTurn() {
  auto walk = [&](ElementBuilder &body, ValueRange) {
    SmallVector<Value> at = body.loops(shapeOf(slices).size());
    Value own = at[listDim], one = body.index(1);
    Value end = body.add(own, one),
          isLast = body.negate(hasSameKey(body, own, end));
    auto start = scf::WhileOp::create(
        body, own.getType(), own,
        [&](OpBuilder &nested, Location loc, ValueRange position) {
          ElementBuilder test({loc, nested});
          Value hasMore =
              hasSameKey(test, own, test.sub(position.front(), one));
          scf::ConditionOp::create(test, test.both(isLast, hasMore), position);
        },
        [&](OpBuilder &nested, Location loc, ValueRange position) {
          ElementBuilder step({loc, nested});
          scf::YieldOp::create(step, step.sub(position.front(), one));
        });
    auto all = scf::ForOp::create(
        body, start.getResult(0), end, one, readOld(body),
        [&](OpBuilder &nested, Location loc, Value position, ValueRange old) {
          ElementBuilder step({loc, nested});

          at[listDim] = step.limit(position, slices, listDim);
          scf::YieldOp::create(
              step, combine(step, old.front(), step.read(slices, at).front()));
        });
    return all.getResult(0);
  };
  return buildTensor(builder, findShape(slices), getElementTypeOrSelf(slices),
                     {}, walk);
}

Value Scatterer::run() {
  keys = buildKeys();
  slices = listSlices();
  sort();
  Value values = replaces(scatter.combiner)         ? slices
                 : isAssociative(*scatter.combiner) ? combineAtOnce()
                                                    : combineInTurn();
  return buildPut(
      builder, values, scatter.dest, {}, [&](ElementBuilder &body, ValueRange) {
        Value own = body.loop(listDim);
        SmallVector<Value> at = locate(body, readKey(body, own));
        Value &first = at[scatter.axes.front()];
        first = body.select(hasSameKey(body, own, body.add(own, body.index(1))),
                            body.index(-1), first);
        return at;
      });
}

Value Scatter::buildOnGpu(SequenceBuilder &builder) const {
  return Scatterer(builder, *this).run();
}
