//===- Packing.cpp - Placing buffers in one arena -------------------------===//

#include "Planning/Packing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

/// For each buffer, the others that are live at some time that it is.
using Conflicts = std::vector<SmallVector<unsigned>>;
/// Buffers with a higher priority are placed first.
using Priority = double (*)(const Buffer &);

static SmallVector<unsigned> sortBy(ArrayRef<Buffer> buffers,
                                    Priority priority) {
  auto order = to_vector(seq<unsigned>(buffers.size()));
  stable_sort(order, [&](unsigned a, unsigned b) {
    return priority(buffers[a]) > priority(buffers[b]);
  });
  return order;
}

static double earliest(const Buffer &buffer) { return -buffer.start; }
static double largest(const Buffer &buffer) { return buffer.size; }
static double longest(const Buffer &buffer) {
  return buffer.end - buffer.start;
}
static double bulkiest(const Buffer &buffer) {
  return largest(buffer) * longest(buffer);
}

static Conflicts findConflicts(ArrayRef<Buffer> buffers) {
  Conflicts conflicts(buffers.size());
  SmallVector<unsigned> live;
  for (unsigned next : sortBy(buffers, earliest)) {
    erase_if(live, [&](unsigned id) {
      return buffers[id].end <= buffers[next].start;
    });
    for (unsigned id : live)
      conflicts[id].push_back(next);
    conflicts[next] = live;
    live.push_back(next);
  }
  return conflicts;
}

/// Returns the offset of the smallest gap between the sorted byte ranges
/// `taken` that holds `buffer`, or else the first offset above them.
static int64_t findBestFit(const Buffer &buffer,
                           ArrayRef<std::pair<int64_t, int64_t>> taken) {
  int64_t candidate = 0, best = 0, bestGap = INT64_MAX;
  for (auto [begin, end] : taken) {
    int64_t gap = begin - candidate;
    if (gap >= buffer.size && gap < bestGap) {
      best = candidate;
      bestGap = gap;
    }
    candidate = std::max<int64_t>(candidate, alignTo(end, buffer.alignment));
  }
  return bestGap == INT64_MAX ? candidate : best;
}

static Packing packInOrder(ArrayRef<Buffer> buffers, const Conflicts &conflicts,
                           ArrayRef<unsigned> order) {
  constexpr int64_t kUnplaced = -1;
  Packing packing;
  packing.offsets.assign(buffers.size(), kUnplaced);
  for (unsigned id : order) {
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (unsigned other : conflicts[id])
      if (int64_t offset = packing.offsets[other]; offset != kUnplaced)
        taken.emplace_back(offset, offset + buffers[other].size);
    sort(taken);
    packing.offsets[id] = findBestFit(buffers[id], taken);
    packing.size =
        std::max(packing.size, packing.offsets[id] + buffers[id].size);
  }
  return packing;
}

int64_t planning::getLowerBound(ArrayRef<Buffer> buffers) {
  // At equal times, the negative changes sort first.
  SmallVector<std::pair<int64_t, int64_t>> changes;
  for (const Buffer &buffer : buffers)
    changes.append({{buffer.start, buffer.size}, {buffer.end, -buffer.size}});
  sort(changes);
  int64_t live = 0, peak = 0;
  for (auto [time, change] : changes) {
    live += change;
    peak = std::max(peak, live);
  }
  return peak;
}

Packing planning::pack(ArrayRef<Buffer> buffers) {
  Conflicts conflicts = findConflicts(buffers);
  int64_t lowerBound = getLowerBound(buffers);
  Packing best = packInOrder(buffers, conflicts, sortBy(buffers, largest));
  for (Priority priority : {bulkiest, longest, earliest}) {
    if (best.size == lowerBound)
      break;
    Packing next = packInOrder(buffers, conflicts, sortBy(buffers, priority));
    if (next.size < best.size)
      best = std::move(next);
  }
  return best;
}
