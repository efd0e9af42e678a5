//===- GreedyPacking.cpp - Packing without a search -----------------------===//
//
// A heuristic is a way of placing buffers, first fit or skyline, and an order
// to place them in: by size, or by how long a buffer lives near the peak. No
// one of them is always best, so several are tried, leaving out those that
// would be slow on so many conflicts.
//
//===----------------------------------------------------------------------===//

#include "Planning/GreedyPacking.h"

#include "Planning/FirstFit.h"
#include "Planning/Skyline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

/// Buffers with a larger weight are placed first.
using Weights = SmallVector<double, 0>;

namespace {
/// The lifespans of some buffers, over the times at which one starts or ends.
struct Profile {
  explicit Profile(ArrayRef<Buffer> buffers);

  Weights weighByPressure(int squarings) const;

  /// For each buffer, the positions of its start and end among those times.
  SmallVector<std::pair<size_t, size_t>, 0> spans;
  /// The bytes that are live after each of the times.
  SmallVector<double, 0> loads;
  /// The number of pairs of buffers that are live together.
  int64_t numConflicts = 0;
};
} // namespace

Profile::Profile(ArrayRef<Buffer> buffers) : spans(buffers.size()) {
  SmallVector<std::tuple<int64_t, bool, unsigned>, 0> events;
  for (auto [id, buffer] : enumerate(buffers))
    events.append({{buffer.getLifespan().begin, true, id},
                   {buffer.getLifespan().end, false, id}});
  sort(events);
  int64_t bytes = 0, count = 0;
  for (auto [time, isStart, id] : events) {
    (isStart ? spans[id].first : spans[id].second) = loads.size();
    numConflicts += isStart ? count : 0;
    count += isStart ? 1 : -1;
    bytes += isStart ? buffers[id].size : -buffers[id].size;
    loads.push_back(bytes);
  }
}

/// Weighs a buffer by its length, where times count by a high power of their
/// load. Space that is wasted far below the peak costs nothing.
Weights Profile::weighByPressure(int squarings) const {
  constexpr double kLeastPressure = 1e-9;
  double peak = *max_element(loads);
  SmallVector<double, 0> sums = {0};
  for (double load : loads) {
    double pressure = load / peak;
    for (int step = 0; step < squarings; ++step)
      pressure *= pressure;
    sums.push_back(sums.back() + pressure + kLeastPressure);
  }
  return map_to_vector<0>(
      spans, [&](auto span) { return sums[span.second] - sums[span.first]; });
}

Offsets planning::packGreedily(ArrayRef<Buffer> buffers, int64_t target) {
  Offsets best;
  int64_t least = INT64_MAX;
  auto attempt = [&](auto place, const Weights &weights) {
    if (least <= target)
      return;
    auto order = to_vector(seq<unsigned>(buffers.size()));
    stable_sort(
        order, [&](unsigned a, unsigned b) { return weights[a] > weights[b]; });
    Offsets offsets = place(buffers, order);
    if (int64_t size = getPackedSize(buffers, offsets); size < least)
      std::tie(least, best) = std::pair(size, std::move(offsets));
  };

  // First fit looks at every conflict; a skyline knows no fixed offsets.
  constexpr int64_t kMaxConflicts = 3'000'000;
  Profile profile(buffers);
  bool hasFixed =
      any_of(buffers, [](const Buffer &buffer) { return buffer.fixedOffset; });
  if (hasFixed || profile.numConflicts <= kMaxConflicts)
    attempt(packFirstFit,
            map_to_vector<0>(buffers, [](const Buffer &buffer) -> double {
              return buffer.size;
            }));
  if (hasFixed) {
    attempt(packFirstFit, profile.weighByPressure(5));
    return best;
  }
  attempt(packSkyline, profile.weighByPressure(5));
  if (profile.numConflicts <= 100 * kMaxConflicts)
    attempt(packSkyline, profile.weighByPressure(3));
  return best;
}
