//===- Packing.cpp - Placing buffers in one arena -------------------------===//
//
// A *stretch* is a set of buffers that are live together with no others, so
// each is a problem of its own. All get the quick heuristics (GreedyPacking.h).
// Those that stay above the capacity or the lower bound then get the exact
// search (ExactPacking.h), the highest first. That answers for one capacity, so
// the least is found by bisection.
//
//===----------------------------------------------------------------------===//

#include "Planning/Packing.h"

#include "Planning/ExactPacking.h"
#include "Planning/GreedyPacking.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

Buffer Buffer::get(ArrayRef<Interval> times, int64_t size, int64_t alignment) {
  Buffer buffer = {{}, size, alignment};
  for (Interval interval : times)
    if (size != 0 && !interval.isEmpty())
      buffer.pieces.push_back({interval, {0, size}});
  return buffer;
}

int64_t planning::getPeakBytes(ArrayRef<Buffer> buffers) {
  // At equal times, the negative changes sort first.
  SmallVector<std::pair<int64_t, int64_t>> changes;
  for (const Buffer &buffer : buffers)
    for (const Piece &piece : buffer.pieces)
      changes.append({{piece.times.begin, piece.bytes.getLength()},
                      {piece.times.end, -piece.bytes.getLength()}});
  sort(changes);
  int64_t live = 0, peak = 0;
  for (auto [time, change] : changes) {
    live += change;
    peak = std::max(peak, live);
  }
  return peak;
}

int64_t planning::getPackedSize(ArrayRef<Buffer> buffers,
                                ArrayRef<int64_t> offsets) {
  int64_t size = 0;
  for (auto [buffer, offset] : zip_equal(buffers, offsets))
    size = std::max(size, offset + buffer.size);
  return size;
}

namespace {
/// Buffers that are not live together with any of the others.
struct Stretch {
  void adopt(Offsets next) {
    if (int64_t nextSize = getPackedSize(buffers, next); nextSize < size) {
      size = nextSize;
      offsets = std::move(next);
    }
  }

  SmallVector<unsigned, 0> ids;
  SmallVector<Buffer, 0> buffers;
  Offsets offsets;
  int64_t size = INT64_MAX;
};
} // namespace

static SmallVector<Stretch, 0> splitByTime(ArrayRef<Buffer> buffers) {
  auto ids = filter_to_vector(seq<unsigned>(buffers.size()), [&](unsigned id) {
    return !buffers[id].pieces.empty();
  });
  stable_sort(ids, [&](unsigned a, unsigned b) {
    return buffers[a].getLifespan().begin < buffers[b].getLifespan().begin;
  });
  SmallVector<Stretch, 0> stretches;
  int64_t end = INT64_MIN;
  for (unsigned id : ids) {
    Interval lifespan = buffers[id].getLifespan();
    if (lifespan.begin >= end)
      stretches.emplace_back();
    stretches.back().ids.push_back(id);
    stretches.back().buffers.push_back(buffers[id]);
    end = std::max(end, lifespan.end);
  }
  return stretches;
}

/// Returns a number that divides the size of some least packing.
static int64_t getGrain(ArrayRef<Buffer> buffers) {
  int64_t grain = 0;
  for (const Buffer &buffer : buffers) {
    grain =
        std::gcd(std::gcd(grain, buffer.size), buffer.fixedOffset.value_or(0));
    for (const Piece &piece : buffer.pieces)
      grain = std::gcd(grain, std::gcd(piece.bytes.begin, piece.bytes.end));
  }
  // An alignment that divides all of those never moves a buffer.
  int64_t unaligned = grain;
  for (const Buffer &buffer : buffers)
    if (unaligned % buffer.alignment != 0)
      grain = std::gcd(grain, buffer.alignment);
  return grain;
}

/// Searches for a packing of `stretch` within `target`, and then for the least
/// above it if `isMinimizing`. Raises `lowerBound` by what it proves.
static void search(Stretch &stretch, int64_t target, bool isMinimizing,
                   int64_t &budget, int64_t &lowerBound) {
  int64_t grain = getGrain(stretch.buffers);
  // Capacities from `least` on are yet to be tried.
  for (int64_t least = target, capacity = target;
       least < stretch.size && budget > 0;
       capacity = least + (stretch.size - grain - least) / 2) {
    int64_t share = isMinimizing ? budget - budget / 2 : budget;
    budget -= share;
    SearchResult result = searchPacking(stretch.buffers, capacity, share);
    budget += std::max<int64_t>(share, 0);
    int64_t above = (capacity / grain + 1) * grain;
    if (result.offsets)
      stretch.adopt(std::move(*result.offsets));
    else
      least = above;
    if (result.isImpossible)
      lowerBound = std::max(lowerBound, above);
    if (!isMinimizing)
      return;
  }
}

Packing planning::pack(ArrayRef<Buffer> buffers,
                       const PackingOptions &options) {
  Packing packing;
  packing.lowerBound = getPeakBytes(buffers);
  for (const Buffer &buffer : buffers) {
    packing.offsets.push_back(buffer.fixedOffset.value_or(0));
    packing.lowerBound =
        std::max(packing.lowerBound, packing.offsets.back() + buffer.size);
  }
  int64_t target = std::max(packing.lowerBound, options.capacity.value_or(0));

  SmallVector<Stretch, 0> stretches = splitByTime(buffers);
  int64_t budget = options.budget;
  for (Stretch &stretch : stretches)
    stretch.adopt(packGreedily(stretch.buffers, target));
  stable_sort(stretches, [](const Stretch &a, const Stretch &b) {
    return a.size > b.size;
  });
  for (Stretch &stretch : stretches) {
    if (!options.capacity || packing.lowerBound <= *options.capacity)
      search(stretch, target, !options.capacity, budget, packing.lowerBound);
    // Nothing is gained by lowering a stretch under one that stays high.
    if (!options.capacity)
      target = std::max(target, stretch.size);
    for (auto [id, offset] : zip_equal(stretch.ids, stretch.offsets))
      packing.offsets[id] = offset;
  }
  packing.size = getPackedSize(buffers, packing.offsets);
  return packing;
}
