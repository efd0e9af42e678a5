//===- Skyline.cpp - Filling the lowest place first -----------------------===//
//
// The *skyline* is the top of all that is placed, as a step function of time.
// Buffers only ever go on top of it, so what lies under a raised stretch is
// lost, as are the gaps in a buffer's lifespan. In return, no step looks at all
// the buffers that one conflicts with.
//
//===----------------------------------------------------------------------===//

#include "Planning/Skyline.h"

#include "Planning/StartTree.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

namespace {
/// The height of what is placed, over time.
class Skyline {
public:
  Skyline() { insert(INT64_MIN, 0); }

  /// Returns the lowest stretch and its height.
  std::pair<Interval, int64_t> getLowest() const {
    auto [height, begin] = *byHeight.begin();
    auto next = heights.upper_bound(begin);
    return {{begin, next == heights.end() ? INT64_MAX : next->first}, height};
  }
  int64_t getLowerNeighbour(Interval stretch) const {
    auto own = heights.find(stretch.begin), next = std::next(own);
    return std::min(own == heights.begin() ? INT64_MAX : std::prev(own)->second,
                    next == heights.end() ? INT64_MAX : next->second);
  }
  /// `times` must lie within one stretch.
  void raise(Interval times, int64_t height) {
    if (times.end != INT64_MAX && !heights.count(times.end))
      insert(times.end, std::prev(heights.upper_bound(times.begin))->second);
    erase(times.begin);
    auto next = heights.upper_bound(times.begin);
    if (next == heights.begin() || std::prev(next)->second != height)
      insert(times.begin, height);
    if (next != heights.end() && next->second == height)
      erase(next->first);
  }

private:
  void insert(int64_t begin, int64_t height) {
    heights.emplace(begin, height);
    byHeight.emplace(height, begin);
  }
  void erase(int64_t begin) {
    if (auto stretch = heights.extract(begin))
      byHeight.erase({stretch.mapped(), begin});
  }

  std::map<int64_t, int64_t> heights;
  std::set<std::pair<int64_t, int64_t>> byHeight;
};

/// Of some unplaced buffers, the earliest end and the first position in the
/// order.
struct Least {
  int64_t end = INT64_MAX;
  size_t rank = SIZE_MAX;
};
} // namespace

Offsets planning::packSkyline(ArrayRef<Buffer> buffers,
                              ArrayRef<unsigned> order) {
  StartTree<Least> unplaced(buffers, {}, [](Least a, Least b) {
    return Least{std::min(a.end, b.end), std::min(a.rank, b.rank)};
  });
  for (auto [rank, id] : enumerate(order))
    unplaced.set(id, {buffers[id].getLifespan().end, rank});

  Offsets offsets(buffers.size());
  Skyline skyline;
  for (size_t left = buffers.size(); left != 0;) {
    auto [stretch, height] = skyline.getLowest();
    size_t first = SIZE_MAX;
    unplaced.search(
        stretch,
        [&, end = stretch.end](Least least) {
          return least.end <= end && least.rank < first;
        },
        [&](unsigned id) { first = unplaced.get(id).rank; });
    if (first == SIZE_MAX) {
      skyline.raise(stretch, skyline.getLowerNeighbour(stretch));
      continue;
    }
    const Buffer &buffer = buffers[order[first]];
    int64_t offset = offsets[order[first]] = alignTo(height, buffer.alignment);
    skyline.raise(buffer.getLifespan(), offset + buffer.size);
    unplaced.set(order[first], {});
    --left;
  }
  return offsets;
}
