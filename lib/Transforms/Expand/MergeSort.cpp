//===- MergeSort.cpp - Sorting the rows of a matrix of items --------------===//
//
// A merge sort in which no step waits for its neighbour, so that it runs in the
// lanes of vectors. A row is cut into *chunks* of a few items. A network first
// sorts each chunk. Every pass then merges pairs of sorted runs, with one lane
// for each chunk of the output ("merge path"):
//
//   1. A binary search finds how many of the items before the chunk come from
//      the first run. That tells where the chunk starts in both runs.
//   2. From there the lane merges in the usual way, until the chunk is full.
//
// Item p of a row lies at [p mod kChunk, p div kChunk], so that the lanes store
// to neighbouring addresses.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/MergeSort.h"

#include "Transforms/TensorBuilders.h"

using namespace mlir;
using namespace mlir::exg;

static constexpr int64_t kChunk = 8;

/// Makes the items of one chunk, in order, from an element of each input.
using ChunkBody = function_ref<SmallVector<Words>(ItemBuilder &, ValueRange)>;

Words SortedRows::read(ItemBuilder &body, Value row, Value rank) const {
  // A rank beyond the row reads some item, which the caller drops.
  Value chunk = body.min(
      body.apply<arith::ShRUIOp>(rank, body.index(llvm::Log2_64(kChunk))),
      body.index(findExtent(words.front(), 2) - 1));
  Value place = body.apply<arith::AndIOp>(rank, body.index(kChunk - 1));
  return body.read(words, {row, place, chunk});
}

/// Builds items of the same shape as `like`, by a loop over rows and chunks.
static Words buildChunks(SequenceBuilder &builder, ValueRange like,
                         ArrayRef<IndexedTensor> inputs, ChunkBody makeChunk) {
  Location loc = builder.getLoc();
  TensorSpec type = TensorSpec::of(like.front());
  Value plane =
      buildEmpty(builder, loc, type.with({type.shape[0], type.shape[2]}));
  SmallVector<IndexedTensor> inits(
      kChunk * like.size(), {plane, getLoops(builder.getContext(), 0, 2)});
  Words planes =
      buildGeneric(builder, 2, inputs, inits,
                   [&](ImplicitLocOpBuilder &nested, ValueRange elements) {
                     ItemBuilder body(nested);
                     Words all;
                     for (const Words &item : makeChunk(body, elements))
                       all.append(item);
                     return all;
                   });

  Words words = llvm::map_to_vector(
      like, [&](Value) { return buildEmpty(builder, loc, type); });
  for (auto [number, part] : llvm::enumerate(planes)) {
    Value &word = words[number % words.size()];
    OpFoldResult place = builder.getIndexAttr(number / words.size());
    word = UnitSlice(builder, loc, type)
               .narrow(1, place)
               .insert(builder, loc, part, word);
  }
  return words;
}

static Words sortChunks(SequenceBuilder &builder, ValueRange words) {
  SmallVector<IndexedTensor> inputs;
  for (int64_t place : llvm::seq(kChunk))
    for (Value word : words)
      inputs.push_back(
          {word,
           {builder.getAffineDimExpr(0), builder.getAffineConstantExpr(place),
            builder.getAffineDimExpr(1)}});
  return buildChunks(
      builder, words, inputs, [&](ItemBuilder &body, ValueRange elements) {
        SmallVector<Words> items;
        for (int64_t place : llvm::seq(kChunk))
          items.emplace_back(
              elements.slice(place * words.size(), words.size()));
        // The network of odd-even transposition.
        for (int64_t round : llvm::seq(kChunk)) {
          for (int64_t place = round % 2; place + 1 < kChunk; place += 2) {
            Words a = items[place], b = items[place + 1];
            Value isInOrder = body.precedes(a, b);
            items[place] = body.choose(isInOrder, a, b);
            items[place + 1] = body.choose(isInOrder, b, a);
          }
        }
        return items;
      });
}

namespace {
/// The two runs that a chunk of the output is merged from.
struct Runs {
  /// The chunk is the second loop of `body`. `length` is that of a full run.
  Runs(ItemBuilder &body, Value length, const Extent &rowLength);

  /// The runs are [begin, middle) and [middle, end).
  Value begin, middle, end;
  /// The items of both that precede the chunk.
  Value done;
  /// How many of those must come from the first run, for lack of others.
  Value leastOfFirst;
};
} // namespace

Runs::Runs(ItemBuilder &body, Value length, const Extent &rowLength) {
  Value start = body.apply<arith::MulIOp>(body.loop(1), body.index(kChunk));
  Value pair = body.add(length, length), last = body.index(rowLength);
  done = body.apply<arith::AndIOp>(start, body.sub(pair, body.index(1)));
  begin = body.sub(start, done);
  middle = body.min(body.add(begin, length), last);
  end = body.min(body.add(begin, pair), last);
  leastOfFirst = body.sub(done, body.min(done, body.sub(end, middle)));
}

/// Builds the steps of a binary search in a row: falling powers of two.
static Value buildSteps(SequenceBuilder &builder, const Extent &chunks) {
  Extent count =
      buildLog2(builder, builder.getLoc(), chunks) + llvm::Log2_64(kChunk);
  if (std::optional<int64_t> constant = count.getConstant())
    return builder.indices(
        *constant,
        llvm::map_to_vector(llvm::reverse(llvm::seq(*constant)),
                            [](int64_t bit) { return int64_t{1} << bit; }));
  return buildElementwise(
      builder, builder.getLoc(), {count, builder.getI64Type()}, {},
      [&](OpBuilder &nested, ValueRange) -> Value {
        ItemBuilder body(ImplicitLocOpBuilder(builder.getLoc(), nested));
        Value bit = body.sub(body.index(count - 1), body.loop(0));
        return arith::IndexCastOp::create(
            body, body.getI64Type(),
            body.apply<arith::ShLIOp>(body.index(1), bit));
      });
}

/// Builds, for each chunk, how many more than `leastOfFirst` of the items
/// before it come from the first run.
static Value buildSplits(SequenceBuilder &builder, ValueRange words,
                         Value runLength) {
  Extent rows = findExtent(words.front(), 0),
         chunks = findExtent(words.front(), 2);
  IndexedTensor stepOfTrip{buildSteps(builder, chunks),
                           {builder.getAffineDimExpr(2)}};
  Value none = buildFill(builder, builder.getLoc(),
                         {{rows, chunks}, builder.getIndexType()},
                         arith::ConstantIndexOp::create(builder, 0));

  auto tryStep = [&](ImplicitLocOpBuilder &nested,
                     ValueRange elements) -> Value {
    ItemBuilder body(nested);
    Runs runs(body, runLength, chunks * kChunk);
    Value more = body.add(
        elements[1],
        arith::IndexCastOp::create(body, body.getIndexType(), elements[0]));
    Value ofFirst = body.add(runs.leastOfFirst, more);
    Value lastTaken = body.sub(ofFirst, body.index(1));
    Value exists = body.isBelow(
        lastTaken, body.min(runs.done, body.sub(runs.middle, runs.begin)));
    SortedRows sorted(words);
    Words taken =
        sorted.read(body, body.loop(0), body.add(runs.begin, lastTaken));
    Words left =
        sorted.read(body, body.loop(0),
                    body.add(runs.middle, body.sub(runs.done, ofFirst)));
    Value holds = body.apply<arith::AndIOp>(exists, body.precedes(taken, left));
    return arith::SelectOp::create(body, holds, more, elements[1]);
  };
  return buildAccumulation(builder, 3, stepOfTrip,
                           {none, getLoops(builder.getContext(), 0, 2)},
                           tryStep);
}

static Words mergeRuns(SequenceBuilder &builder, ValueRange words,
                       Value runLength) {
  IndexedTensor splits{buildSplits(builder, words, runLength),
                       getLoops(builder.getContext(), 0, 2)};
  return buildChunks(
      builder, words, splits, [&](ItemBuilder &body, ValueRange elements) {
        Runs runs(body, runLength, findExtent(words.front(), 2) * kChunk);
        // A cursor is the next rank of a run, the end of the run, and that
        // item.
        auto makeCursor = [&](Value rank, Value end) {
          Words cursor{rank, end};
          cursor.append(body.chooseOrFill(
              body.isBelow(rank, end),
              SortedRows(words).read(body, body.loop(0), rank)));
          return cursor;
        };
        auto getItem = [](const Words &cursor) {
          return ArrayRef(cursor).drop_front(2);
        };
        Value ofFirst = body.add(runs.leastOfFirst, elements.front());
        Words a = makeCursor(body.add(runs.begin, ofFirst), runs.middle);
        Words b = makeCursor(
            body.add(runs.middle, body.sub(runs.done, ofFirst)), runs.end);

        SmallVector<Words> items;
        while (items.size() < kChunk) {
          Value isInOrder = body.precedes(getItem(a), getItem(b));
          Words first = body.choose(isInOrder, a, b);
          b = body.choose(isInOrder, b, a);
          items.emplace_back(getItem(first));
          a = makeCursor(body.add(first[0], body.index(1)), first[1]);
        }
        return items;
      });
}

SortedRows SortedRows::build(SequenceBuilder &builder, ValueRange items,
                             const Extent &length) {
  Extent rows = findExtent(items.front(), 0), chunks = length.ceilDiv(kChunk);
  Words words =
      sortChunks(builder, llvm::map_to_vector(items, [&](Value word) {
                   return builder.reshape(
                       builder.fit(word, 1, chunks * kChunk,
                                   builder.getI64IntegerAttr(kFillerWord)),
                       {rows, kChunk, chunks});
                 }));
  if (chunks == 1)
    return SortedRows(words);

  Value begin = builder.index(0),
        end = builder.index(buildLog2(builder, builder.getLoc(), chunks)),
        step = builder.index(1);
  return SortedRows(buildCountedLoop(
      builder, builder.getLoc(), begin, end, step, words,
      [&](Value pass, ValueRange runs) {
        return mergeRuns(
            builder, runs,
            arith::ShLIOp::create(builder, builder.index(kChunk), pass));
      }));
}
