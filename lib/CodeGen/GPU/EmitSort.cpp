//===- EmitSort.cpp - Sorting and merging in shared memory ----------------===//
//
// A block copies a tile of the inputs to shared memory, and makes an item of
// each key and its *slot* there (SortKeys.h). A bitonic network orders the
// items, and their slots then tell which elements to store. So all loads and
// stores are coalesced, and the sort is stable.
//
// To sort, a tile holds one run, or several short rows. To merge, it holds what
// makes up one stretch of the output: a binary search along the "merge path"
// finds a piece of each of the two runs. With the second piece reversed, they
// need only the last stage of the network.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "CodeGen/GPU/Emitters.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/SortKeys.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

using Values = BlockBuilder::Values;

namespace {
struct Tiles {
  explicit Tiles(const Collective<SortRunsOp> &sort);

  Extent countRuns() const { return rows * runsInRow; }
  Extent count() const { return countRuns().ceilDiv(slots / runSlots); }

  Extent rows, columns, runsInRow;
  /// The slots of a tile, and of each run in it. Both are powers of two.
  int64_t slots, runSlots;
};

/// Emits one tile.
class SortEmitter {
public:
  SortEmitter(BlockBuilder &block, const Collective<SortRunsOp> &sort,
              const Tiles &tiles, const KernelBindings &bindings,
              const Index &tile);

  void emit();

private:
  /// An element of the matrices, if `exists` is null or holds.
  struct Place {
    Point point;
    Value exists;
  };

  ItemBuilder getItems() const {
    return ItemBuilder({block.loc, block.builder});
  }
  FlatBuffer reserve(Type element, int64_t count);
  Words loadItem(Value slot);
  void storeItem(Value slot, ValueRange item);
  Words makeItem(Value key, Value slot) {
    return getItems().makeItem(key, slot, words.size(),
                               sort.op.getDescending());
  }

  Place locateResult(const Index &slot);
  void fill(const Index &slot, const Place &source, Value itemSlot);
  void compareAll(Value distance, Value partnerBits);
  void finishStage(Value stage);
  void sortRuns();
  Value searchPath(const Index &row, Value first, Value second, Value end,
                   Value taken);
  void mergeRuns();

  BlockBuilder &block;
  const Collective<SortRunsOp> &sort;
  const Tiles &tiles;
  const KernelBindings &bindings;
  Index tile;
  int64_t usedBytes = 0;
  /// In shared memory: each word of the items, and the elements of each input.
  SmallVector<FlatBuffer, 2> words, elements;
};
} // namespace

Tiles::Tiles(const Collective<SortRunsOp> &sort)
    : rows(sort.space.exactExtents[0]), columns(sort.space.exactExtents[1]) {
  constexpr int64_t kRun = SortRunsOp::kRunLength;
  auto roundUp = [](const Extent &extent, int64_t most) -> int64_t {
    return llvm::bit_ceil<uint64_t>(
        std::min(findGreatest(extent).value_or(most), most));
  };
  runSlots = sort.op.getMerging() ? kRun : roundUp(columns, kRun);
  runsInRow = columns.ceilDiv(runSlots);
  slots = std::max(runSlots,
                   roundUp(countRuns() * runSlots, 2 * nvidia::kBlockThreads));
}

SortEmitter::SortEmitter(BlockBuilder &block,
                         const Collective<SortRunsOp> &sort, const Tiles &tiles,
                         const KernelBindings &bindings, const Index &tile)
    : block(block), sort(sort), tiles(tiles), bindings(bindings), tile(tile) {
  unsigned numWords = ItemBuilder::countWords(
      getElementTypeOrSelf(sort.op.getInputs().front()), tiles.slots);
  while (words.size() < numWords)
    words.push_back(reserve(block.builder.getI64Type(), tiles.slots));
  for (Value input : sort.op.getInputs())
    elements.push_back(reserve(getElementTypeOrSelf(input), tiles.slots));
}

FlatBuffer SortEmitter::reserve(Type element, int64_t count) {
  Value memory = block.viewShared(usedBytes, count, element);
  usedBytes +=
      llvm::alignTo(getByteSize(memory.getType()), nvidia::kVectorBytes);
  return {block.builder, memory, nvidia::kVectorBytes};
}

Words SortEmitter::loadItem(Value slot) {
  return llvm::map_to_vector(words, [&](const FlatBuffer &word) {
    return word.load(block, Index::of(slot));
  });
}

void SortEmitter::storeItem(Value slot, ValueRange item) {
  for (auto [word, value] : llvm::zip_equal(words, item))
    word.store(block, Index::of(slot), value);
}

SortEmitter::Place SortEmitter::locateResult(const Index &slot) {
  auto [inTile, inRun] = block.divide(slot, tiles.runSlots);
  Index run = tile * (tiles.slots / tiles.runSlots) + inTile;
  auto [row, inRow] = block.divide(run, tiles.runsInRow);
  Index column = inRow * tiles.runSlots + inRun;
  Value hasRun = block.buildIsBelow(run, tiles.countRuns());
  return {{row, column},
          block.buildBoth(hasRun, block.buildIsBelow(column, tiles.columns))};
}

/// Puts the elements at `source` into `slot`, and their item into `itemSlot`.
void SortEmitter::fill(const Index &slot, const Place &source, Value itemSlot) {
  if (source.exists)
    storeItem(itemSlot, Words(words.size(), block.create<arith::ConstantIntOp>(
                                                kFillerWord, 64)));
  block.buildIf(source.exists, [&] {
    Values read = llvm::map_to_vector(sort.op.getInputs(), [&](Value input) {
      return sort.read(block, bindings, input, source.point);
    });
    for (auto [buffer, element] : llvm::zip_equal(elements, read))
      buffer.store(block, slot, element);
    storeItem(itemSlot, makeItem(read.front(), block.build(slot)));
  });
}

/// Orders each slot that lacks the bit `distance` and the one that differs from
/// it in `partnerBits`.
void SortEmitter::compareAll(Value distance, Value partnerBits) {
  block.barrier();
  block.forEachInBlock(tiles.slots / 2, [&](const Index &number) {
    Value pair = block.build(number);
    ItemBuilder items = getItems();
    Value low =
        items.add(pair, items.both(pair, items.sub(items.index(0), distance)));
    Value high = items.apply<arith::XOrIOp>(low, partnerBits);
    Words a = loadItem(low), b = loadItem(high);
    block.buildIf(items.precedes(b, a), [&] {
      storeItem(low, b);
      storeItem(high, a);
    });
  });
}

/// Sorts the bitonic stretches of 2^`stage` slots.
void SortEmitter::finishStage(Value stage) {
  Value zero = block.build(0), one = block.build(1);
  block.create<scf::ForOp>(zero, stage, one, ValueRange(),
                           [&](OpBuilder &, Location, Value step, ValueRange) {
                             ItemBuilder items = getItems();
                             Value distance = items.apply<arith::ShLIOp>(
                                 one, items.sub(items.sub(stage, one), step));
                             compareAll(distance, distance);
                             block.create<scf::YieldOp>();
                           });
}

/// Each stage starts with mirrored partners, so that all steps sort upward. The
/// fillers then stay behind a short row, which needs only the first stages.
void SortEmitter::sortRuns() {
  block.forEachInBlock(tiles.slots, [&](const Index &slot) {
    fill(slot, locateResult(slot), block.build(slot));
  });
  Extent stages = buildLog2(block.builder, block.loc,
                            Extent::min(tiles.columns, tiles.runSlots));
  block.buildLoop(0, stages, 1, {}, [&](const Index &number, ValueRange) {
    Value stage = block.build(number), one = block.build(1);
    ItemBuilder items = getItems();
    Value half = items.apply<arith::ShLIOp>(one, stage);
    compareAll(half, items.sub(items.add(half, half), one));
    finishStage(stage);
    return Values();
  });
}

/// Returns how many of the first `taken` elements, once the runs [first,
/// second) and [second, end) are merged, come from the first.
Value SortEmitter::searchPath(const Index &row, Value first, Value second,
                              Value end, Value taken) {
  ItemBuilder outside = getItems();
  Value least =
      outside.sub(taken, outside.min(taken, outside.sub(end, second)));
  Value most = outside.min(taken, outside.sub(second, first));
  auto read = [&](Value column, int64_t run) {
    return makeItem(sort.read(block, bindings, sort.op.getInputs().front(),
                              {row, Index::of(column)}),
                    block.build(run));
  };
  Values bounds = {least, most};
  auto search = block.create<scf::WhileOp>(
      ValueRange(bounds).getTypes(), bounds,
      [&](OpBuilder &, Location, ValueRange range) {
        block.create<scf::ConditionOp>(getItems().isBelow(range[0], range[1]),
                                       range);
      },
      [&](OpBuilder &, Location, ValueRange range) {
        ItemBuilder items = getItems();
        Value middle = items.apply<arith::ShRUIOp>(
            items.add(range[0], range[1]), items.index(1));
        Value next = items.add(middle, items.index(1));
        Words a = read(items.add(first, middle), 0);
        Words b = read(items.add(second, items.sub(taken, next)), 1);
        block.create<scf::YieldOp>(items.choose(
            items.precedes(a, b), {next, range[1]}, {range[0], middle}));
      });
  return search.getResult(0);
}

void SortEmitter::mergeRuns() {
  Point corner = locateResult(0).point;
  Value start = block.build(corner[1]),
        columns = block.build(block.evaluate(tiles.columns));
  ItemBuilder items = getItems();
  Value length = bindings.scalars.lookup(sort.op.getMerging());
  Value pair = items.add(length, length);
  Value first = items.both(start, items.sub(items.index(0), pair));
  Value second = items.min(items.add(first, length), columns);
  Value end = items.min(items.add(first, pair), columns);
  auto countTaken = [&](const Index &edge) {
    Value column = block.build(corner[1] + edge * tiles.slots);
    ItemBuilder here = getItems();
    return here.sub(here.min(column, end), first);
  };

  // Two threads search, one for each end of the tile.
  FlatBuffer path = reserve(block.builder.getIndexType(), 2);
  block.buildIf(block.buildIsBelow(block.thread, 2), [&] {
    path.store(
        block, block.thread,
        searchPath(corner[0], first, second, end, countTaken(block.thread)));
  });
  block.barrier();
  Value skipped = path.load(block, {0}), before = countTaken(0);
  Value ofFirst = items.sub(path.load(block, {1}), skipped);
  Value count = items.sub(countTaken(1), before);
  Value firstPiece = items.add(first, skipped);
  Value secondPiece = items.add(second, items.sub(before, skipped));

  block.forEachInBlock(tiles.slots, [&](const Index &number) {
    Value slot = block.build(number);
    ItemBuilder own = getItems();
    Value isFirst = own.isBelow(slot, ofFirst),
          inSecond = own.sub(slot, ofFirst);
    Value inFirst = own.add(firstPiece, slot);
    Value column = own.select(isFirst, inFirst, own.add(secondPiece, inSecond));
    Value exists = own.isBelow(slot, count);
    fill(number, {{corner[0], Index::of(column)}, exists},
         own.select(isFirst, slot,
                    own.sub(own.index(tiles.slots - 1), inSecond)));
  });
  finishStage(block.build(llvm::Log2_64(tiles.slots)));
}

void SortEmitter::emit() {
  if (sort.op.getMerging())
    mergeRuns();
  else
    sortRuns();
  block.barrier();
  block.forEachInBlock(tiles.slots, [&](const Index &slot) {
    Place target = locateResult(slot);
    block.buildIf(target.exists, [&] {
      Words item = loadItem(block.build(slot));
      Index source = Index::of(getItems().getPosition(item), tiles.slots);
      for (auto [output, buffer] : llvm::zip_equal(bindings.outputs, elements))
        output.store(block, target.point, buffer.load(block, source));
    });
  });
}

Grid exg::chooseGrid(const Collective<SortRunsOp> &sort) {
  return Grid::cover(Tiles(sort).count());
}

void exg::emitCollective(BlockBuilder &block,
                         const Collective<SortRunsOp> &sort,
                         const KernelBindings &bindings) {
  Tiles tiles(sort);
  block.forEachTile(tiles.count(), [&](const Index &tile) {
    SortEmitter(block, sort, tiles, bindings, tile).emit();
  });
}
