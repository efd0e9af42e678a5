//===- Stretches.cpp - Deciding which tiles share their code --------------===//
//
// Along a static dimension, a last tile that is smaller gets code of its own.
// So do tiles that see fewer keys. Under a causal mask the tiles are split into
// a few stretches, each of which stops at the last key that any of its rows may
// see:
//
//   rows |##......|    # is computed. With eight stretches,
//        |####....|    that is 56% of the square.
//        |######..|
//        |########|
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/Stretches.h"

#include "Transforms/Tile/HiddenTerms.h"

using namespace mlir;
using namespace mlir::exg;

/// More would save little, and each is compiled apart.
static constexpr int64_t kMaxStretches = 8;

namespace {
/// A member with one reduction loop, which is the last of its space.
struct Reducer {
  int64_t countKeys() const { return space.extents.back(); }
  /// Judges `keys`, in the rows of `stretch`.
  Terms judge(const Stretch &stretch, Interval keys) const {
    SmallVector<Interval> box = space.getBox();
    box[rowLoop] = {stretch.begin * rowsPerShare,
                    stretch.end * rowsPerShare - 1};
    box.back() = keys;
    return judgeTerms(space, box);
  }

  KernelOp kernel;
  KernelSpace space;
  unsigned rowLoop;
  int64_t rowsPerShare;
};
} // namespace

/// Returns the reducers of a softmax whose last key is hidden from `first`.
static SmallVector<Reducer, 0> findMaskedReducers(const Chain &chain,
                                                  const Stretch &first) {
  SmallVector<Reducer, 0> reducers;
  int64_t keys = 0;
  for (Operation *op : chain.members) {
    auto kernel = dyn_cast<KernelOp>(op);
    std::optional<KernelSpace> space =
        kernel ? KernelSpace::get(kernel) : std::nullopt;
    if (!space || space->isOpen() ||
        space->extents.size() != space->numParallelDims + 1)
      continue;
    unsigned rowLoop = chain.cuts.at(op).dims.lookup(op->getResult(0));
    Reducer reducer{kernel, *space, rowLoop,
                    space->extents[rowLoop] / chain.shares};
    Terms last = reducer.judge(
        first, {reducer.countKeys() - 1, reducer.countKeys() - 1});
    if (last == Terms::Hidden)
      keys = reducer.countKeys();
    if (last != Terms::MayCount)
      reducers.push_back(std::move(reducer));
  }
  llvm::erase_if(reducers, [&](const Reducer &reducer) {
    return reducer.countKeys() != keys;
  });
  return reducers;
}

static int64_t countVisibleKeys(ArrayRef<Reducer> reducers,
                                const Stretch &stretch) {
  // Whole panels of weights, or whole tiles of a GPU's product.
  constexpr uint64_t kMaxKeysPerStep = 64;
  int64_t visible = reducers.front().countKeys();
  int64_t step = llvm::bit_floor(
      std::clamp<uint64_t>(visible / kMaxStretches, 2, kMaxKeysPerStep));
  for (int64_t fewer = (visible - 1) / step * step; fewer > 0; fewer -= step) {
    if (llvm::any_of(reducers, [&](const Reducer &reducer) {
          return reducer.judge(stretch, {fewer, visible - 1}) ==
                 Terms::MayCount;
        }))
      break;
    visible = fewer;
  }
  return visible;
}

/// Cuts `reducers` along their keys, and the members that only feed those.
static DenseMap<Operation *, Cut> cutAlongKeys(const Chain &chain,
                                               ArrayRef<Reducer> reducers) {
  DenseMap<Operation *, Cut> cuts;
  for (Operation *op : llvm::reverse(chain.members)) {
    const auto *reducer = llvm::find_if(
        reducers, [&](const Reducer &other) { return other.kernel == op; });
    std::optional<unsigned> loop = reducer != reducers.end()
                                       ? reducer->space.numParallelDims
                                       : Cut::findWantedDim(op, cuts);
    std::optional<Cut> cut =
        loop ? Cut::find(op, *loop, Share::First) : std::nullopt;
    // No dimension may follow both the rows and the keys.
    const Cut &byRows = chain.cuts.at(op);
    if (cut && cut->countShares(op) % reducers.front().countKeys() == 0 &&
        llvm::none_of(cut->dims, [&](const auto &entry) {
          return llvm::is_contained(byRows.dims, entry);
        }))
      cuts[op] = std::move(*cut);
  }
  return cuts;
}

Stretches Stretches::plan(const Chain &chain) {
  Stretches stretches;
  if (chain.open) {
    stretches.list.push_back({0, chain.shares, chain.sharesPerTile, 1});
    return stretches;
  }
  int64_t size = chain.sharesPerTile, tiles = chain.shares / size;
  int64_t length = llvm::divideCeil(tiles, kMaxStretches) * size;
  SmallVector<Reducer, 0> reducers =
      findMaskedReducers(chain, {0, length, size, 0});
  if (!reducers.empty()) {
    stretches.keys = reducers.front().countKeys();
    stretches.keyCuts = cutAlongKeys(chain, reducers);
  }

  auto append = [&](Stretch next) {
    next.visibleKeys = reducers.empty() ? 1 : countVisibleKeys(reducers, next);
    Stretch *last = stretches.list.empty() ? nullptr : &stretches.list.back();
    if (last && last->sharesPerTile == next.sharesPerTile &&
        last->visibleKeys == next.visibleKeys)
      last->end = next.end;
    else
      stretches.list.push_back(next);
  };
  int64_t end = tiles * size;
  for (int64_t begin = 0; begin < end; begin += length)
    append({begin, std::min(begin + length, end), size, 0});
  if (end != chain.shares)
    append({end, chain.shares, chain.shares - end, 0});
  return stretches;
}
