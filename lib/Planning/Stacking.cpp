//===- Stacking.cpp - Offsets for sizes that are known on entry -----------===//

#include "Planning/Stacking.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <map>
#include <tuple>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

int64_t Stacking::getHeight(ArrayRef<Buffer> buffers) const {
  SmallVector<int64_t, 0> ends(buffers.size(), 0);
  for (unsigned id : order) {
    for (unsigned lower : below[id])
      ends[id] = std::max(ends[id], ends[lower]);
    ends[id] += buffers[id].size;
  }
  return ends.empty() ? 0 : *max_element(ends);
}

/// Sweeps through time. The live buffers form a chain, so one that arrives need
/// only be linked to its two neighbours.
static Stacking readOrder(ArrayRef<Buffer> buffers, ArrayRef<int64_t> offsets) {
  Stacking stacking;
  stacking.order = to_vector<0>(seq<unsigned>(buffers.size()));
  stable_sort(stacking.order,
              [&](unsigned a, unsigned b) { return offsets[a] < offsets[b]; });
  stacking.below.resize(buffers.size());
  auto link = [&](unsigned lower, unsigned upper) {
    if (!is_contained(stacking.below[upper], lower))
      stacking.below[upper].push_back(lower);
  };

  // The time, whether the buffer arrives, its offset, and the buffer.
  SmallVector<std::tuple<int64_t, bool, int64_t, unsigned>, 0> events;
  for (auto [id, buffer, offset] : enumerate(buffers, offsets))
    for (const Piece &piece : buffer.pieces)
      events.append({{piece.times.begin, true, offset, id},
                     {piece.times.end, false, offset, id}});
  sort(events);

  std::map<int64_t, unsigned> live;
  for (auto [time, arrives, offset, id] : events) {
    if (!arrives) {
      live.erase(offset);
      continue;
    }
    auto own = live.emplace(offset, id).first;
    if (own != live.begin())
      link(std::prev(own)->second, id);
    if (std::next(own) != live.end())
      link(id, std::next(own)->second);
  }
  return stacking;
}

Stacking planning::stack(ArrayRef<Sample> samples,
                         const PackingOptions &options) {
  auto peaks = map_to_vector(samples, getPeakBytes);
  std::optional<std::pair<double, Stacking>> best;
  for (const Sample &sample : samples) {
    Stacking stacking = readOrder(sample, pack(sample, options).offsets);
    double waste = 1;
    for (auto [other, peak] : zip_equal(samples, peaks))
      waste = std::max(waste, 1.0 * stacking.getHeight(other) /
                                  std::max<int64_t>(peak, 1));
    if (!best || waste < best->first)
      best.emplace(waste, std::move(stacking));
    if (waste == 1)
      break;
  }
  return std::move(best->second);
}
