//===- SortingExpansions.cpp - Sort and top-k -----------------------------===//
//
// To find the first k of many items, top-k holds a tournament. It deals the
// items into columns of a few each, and keeps the first of each column. The
// first k of all lie in the columns of the first k of those, which it finds in
// the same way:
//
//   level 0   n items, in columns of `fan`      sort the k winning columns
//   level 1   n / fan items                     sort the k winning columns
//   ...                                                        ^
//   top       at most fan * k items       ->    sort them
//
// The way up reads each item once, and each step down sorts only fan * k of
// them. A sort is a top-k of everything, which has no level but the top. Nor
// has a top-k of an open number of items. A GPU has a sort of its own
// (OnGpu.h).
//
//===----------------------------------------------------------------------===//

#include "Analysis/Capacities.h"
#include "Transforms/Expand/Expansions.h"
#include "Transforms/Expand/MergeSort.h"
#include "Transforms/Expand/OnGpu.h"
#include "Transforms/TensorBuilders.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class Tournament {
public:
  /// `input` is a matrix that is not empty.
  Tournament(SequenceBuilder &builder, Value input, const Extent &k,
             bool isDescending);

  /// Builds where the first `k` elements of each row lie, in order.
  Value buildPositions();

private:
  Words makeItem(ItemBuilder &body, Value element, Value position) const;
  Words buildItems(ArrayRef<Extent> shape, ArrayRef<IndexedTensor> inputs,
                   function_ref<Words(ItemBuilder &, ValueRange)> compute);
  Words buildColumnWinners(ValueRange items);
  Words buildCandidates(const SortedRows &winners, unsigned level);

  SequenceBuilder &builder;
  Value input;
  Extent rows, count, k;
  int64_t fan;
  bool isDescending;
  unsigned numWords;
  SmallVector<Words> levels;
};
} // namespace

Tournament::Tournament(SequenceBuilder &builder, Value input, const Extent &k,
                       bool isDescending)
    : builder(builder), input(input), rows(findExtent(input, 0)),
      count(findExtent(input, 1)), k(k), isDescending(isDescending),
      numWords(
          ItemBuilder::countWords(getElementTypeOrSelf(input),
                                  findGreatest(count).value_or(INT64_MAX))) {
  // A shorter sort would leave lanes idle.
  constexpr int64_t kMinFan = 4, kMinCandidates = 128;
  fan = std::max(kMinFan,
                 kMinCandidates / k.getConstant().value_or(kMinCandidates));
}

Words Tournament::makeItem(ItemBuilder &body, Value element,
                           Value position) const {
  return body.chooseOrFill(
      body.isBelow(position, body.index(count)),
      body.makeItem(element, position, numWords, isDescending));
}

/// Builds a tensor of items. Each starts as a filler, which `compute` gets
/// after the elements of `inputs`.
Words Tournament::buildItems(
    ArrayRef<Extent> shape, ArrayRef<IndexedTensor> inputs,
    function_ref<Words(ItemBuilder &, ValueRange)> compute) {
  Value fillers =
      buildFill(builder, builder.getLoc(), {shape, builder.getI64Type()},
                arith::ConstantIntOp::create(builder, kFillerWord, 64));
  SmallVector<IndexedTensor> inits(
      numWords, {fillers, getLoops(builder.getContext(), 0, shape.size())});
  unsigned numLoops =
      inputs.empty() ? shape.size() : inputs.front().indices.size();
  return buildGeneric(builder, numLoops, inputs, inits,
                      [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
                        ItemBuilder body(nested);
                        return compute(body, elements);
                      });
}

/// Item j is in column j mod columns, so that lanes read neighbours.
Words Tournament::buildColumnWinners(ValueRange items) {
  int64_t columns = shapeOf(items.front()).back() / fan;
  SmallVector<AffineExpr> loops = getLoops(builder.getContext(), 0, 3);
  auto inputs = llvm::map_to_vector(items, [&](Value word) {
    return IndexedTensor{builder.reshape(word, {rows, fan, columns}),
                         {loops[0], loops[2], loops[1]}};
  });
  return buildItems({rows, columns}, inputs,
                    [&](ItemBuilder &body, ValueRange words) {
                      return body.chooseFirst(words.take_front(numWords),
                                              words.take_back(numWords));
                    });
}

/// Builds the items of `level` that share a column with one of the first `k`
/// `winners`.
Words Tournament::buildCandidates(const SortedRows &winners, unsigned level) {
  int64_t columns = shapeOf(levels[level + 1].front()).back();
  Words candidates =
      buildItems({rows, fan, k}, {}, [&](ItemBuilder &body, ValueRange) {
        // The length of each level divides that of all below, so an item's
        // position tells its column on every level.
        Value row = body.loop(0), width = body.index(columns);
        Value column = body.apply<arith::RemUIOp>(
            body.getPosition(winners.read(body, row, body.loop(2))), width);
        Value place =
            body.add(body.apply<arith::MulIOp>(body.loop(1), width), column);
        if (level != 0)
          return body.read(levels[level], {row, place});
        // Making these few again saves storing all of the largest level.
        Value element =
            body.read(input, {row, body.min(place, body.index(count - 1))})
                .front();
        return makeItem(body, element, place);
      });
  return llvm::map_to_vector(candidates, [&](Value word) {
    return builder.reshape(word, {rows, fan * k});
  });
}

Value Tournament::buildPositions() {
  Extent top = count;
  int64_t spread = 1;
  for (; top.getConstant() && k.getConstant() &&
         top.getOffset() > fan * k.getOffset();
       spread *= fan)
    top = top.ceilDiv(fan);
  IndexedTensor elements{builder.fit(input, 1, top * spread),
                         getLoops(builder.getContext(), 0, 2)};
  levels.push_back(buildItems({rows, top * spread}, elements,
                              [&](ItemBuilder &body, ValueRange element) {
                                return makeItem(body, element.front(),
                                                body.loop(1));
                              }));
  for (int64_t left = spread; left != 1; left /= fan)
    levels.push_back(buildColumnWinners(levels.back()));

  SortedRows winners =
      SortedRows::build(builder, levels.back(), spread == 1 ? top : fan * k);
  for (unsigned level : llvm::reverse(llvm::seq<unsigned>(levels.size() - 1)))
    winners =
        SortedRows::build(builder, buildCandidates(winners, level), fan * k);

  TensorSpec type({rows, k}, builder.getI64Type());
  return buildElementwise(
      builder, builder.getLoc(), type, {},
      [&](OpBuilder &nested, ValueRange) -> Value {
        ItemBuilder body(ImplicitLocOpBuilder(builder.getLoc(), nested));
        Value position =
            body.getPosition(winners.read(body, body.loop(0), body.loop(1)));
        return arith::IndexCastOp::create(body, body.getI64Type(), position);
      });
}

/// Unlike `exg.gather`, this need not check its `positions`.
static Value buildValuesAt(SequenceBuilder &builder, Value matrix,
                           Value positions) {
  TensorSpec type =
      TensorSpec::of(positions).with(getElementTypeOrSelf(matrix));
  return buildElementwise(
      builder, builder.getLoc(), type, positions,
      [&](OpBuilder &nested, ValueRange elements) {
        ItemBuilder body(ImplicitLocOpBuilder(builder.getLoc(), nested));
        Value position = arith::IndexCastOp::create(body, body.getIndexType(),
                                                    elements.front());
        return body
            .read(matrix,
                  {body.loop(0),
                   body.min(position, body.index(findExtent(matrix, 1) - 1))})
            .front();
      });
}

/// Builds the first `k` of each row, and their positions if they are wanted.
static SmallVector<Value> buildFirstOnGpu(SequenceBuilder &builder,
                                          Value matrix, const Extent &k,
                                          bool isDescending,
                                          bool wantsPositions) {
  Extents shape = findShape(matrix);
  Type i64 = builder.getI64Type();
  if (!wantsPositions)
    return {sortOnGpu(builder, matrix, k, isDescending).front(),
            buildEmpty(builder, builder.getLoc(), {{shape[0], k}, i64})};
  Value positions =
      buildPositionsAlong(builder, shape, 1, getCountType(builder, shape[1]));
  SmallVector<Value> first =
      sortOnGpu(builder, {matrix, positions}, k, isDescending);
  return {first[0], builder.convert(first[1], i64)};
}

/// Builds the first `k` values along the axis of `op`, and their positions.
template <typename Op>
static SmallVector<Value> buildFirst(Op op, RewriterBase &rewriter,
                                     const Extent &k, bool isDescending) {
  SequenceBuilder builder(op, rewriter);
  Value input = op.getInput();
  int64_t axis = op.getAxis();
  TensorSpec values = TensorSpec::of(input);
  builder.admit().atMost(k, values.shape[axis],
                         "there are fewer elements than are to be selected");
  Extents shape = values.shape;
  Extent count = std::exchange(shape[axis], k);
  if (llvm::is_contained(shape, 0))
    return {
        buildEmpty(builder, builder.getLoc(), values.with(shape)),
        buildEmpty(builder, builder.getLoc(), {shape, builder.getI64Type()})};

  int64_t last = shape.size() - 1;
  shape.erase(shape.begin() + axis);
  Value matrix = builder.reshape(builder.moveAxis(input, axis, last),
                                 {multiplyAll(shape), count});
  shape.push_back(k);
  SmallVector<Value> first;
  if (expandsForGpu(op)) {
    first = buildFirstOnGpu(builder, matrix, k, isDescending,
                            !op.getIndices().use_empty());
  } else {
    Value positions =
        Tournament(builder, matrix, k, isDescending).buildPositions();
    first = {buildValuesAt(builder, matrix, positions), positions};
  }
  return llvm::map_to_vector(first, [&](Value result) {
    return builder.moveAxis(builder.reshape(result, shape), last, axis);
  });
}

static SmallVector<Value> expandTopK(TopKOp op, RewriterBase &rewriter) {
  return buildFirst(op, rewriter, op.getK(), !op.getSmallest());
}

static SmallVector<Value> expandSort(SortOp op, RewriterBase &rewriter) {
  return buildFirst(op, rewriter, findExtent(op.getInput(), op.getAxis()),
                    op.getDescending());
}

void exg::attachSortingSequences(MLIRContext *context) {
  attachSequences<expandSort, expandTopK>(context);
}
