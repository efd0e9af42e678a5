//===- FirstFit.cpp - Each buffer as low as it fits -----------------------===//
//
// Each placed buffer that is live together with the next one forbids it an
// interval of offsets. A sweep over those intervals finds the lowest aligned
// offset that is left. The time is about linear in the number of such pairs.
//
//===----------------------------------------------------------------------===//

#include "Planning/FirstFit.h"

#include "Planning/StartTree.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

void planning::addForbidden(const Buffer &buffer, const Buffer &other,
                            int64_t offset,
                            SmallVectorImpl<Interval> &forbidden) {
  for (const Piece &own : buffer.pieces)
    for (const Piece &piece : other.pieces)
      if (own.times.overlaps(piece.times))
        forbidden.push_back({offset + piece.bytes.begin - own.bytes.end + 1,
                             offset + piece.bytes.end - own.bytes.begin});
}

int64_t planning::findLowestOffset(MutableArrayRef<Interval> forbidden,
                                   int64_t alignment) {
  sort(forbidden, [](Interval a, Interval b) { return a.begin < b.begin; });
  int64_t offset = 0;
  for (Interval interval : forbidden)
    if (interval.begin <= offset && offset < interval.end)
      offset = alignTo(interval.end, alignment);
  return offset;
}

Offsets planning::packFirstFit(ArrayRef<Buffer> buffers,
                               ArrayRef<unsigned> order) {
  Offsets offsets(buffers.size());
  // Holds the latest end among the placed buffers.
  StartTree<int64_t> placed(
      buffers, INT64_MIN, [](int64_t a, int64_t b) { return std::max(a, b); });
  SmallVector<unsigned> fixedFirst(order);
  std::stable_partition(fixedFirst.begin(), fixedFirst.end(),
                        [&](unsigned id) { return buffers[id].fixedOffset; });
  SmallVector<Interval> forbidden;
  for (unsigned id : fixedFirst) {
    const Buffer &buffer = buffers[id];
    Interval lifespan = buffer.getLifespan();
    forbidden.clear();
    placed.search(
        {INT64_MIN, lifespan.end},
        [&](int64_t end) { return end > lifespan.begin; },
        [&](unsigned other) {
          addForbidden(buffer, buffers[other], offsets[other], forbidden);
        });
    offsets[id] = buffer.fixedOffset.value_or(
        findLowestOffset(forbidden, buffer.alignment));
    placed.set(id, lifespan.end);
  }
  return offsets;
}
