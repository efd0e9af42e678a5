//===- PackingChecker.cpp - Verifying a packing ---------------------------===//
//
// A sweep through time keeps the ranges of bytes in use in an ordered map. It
// shares no logic with the packers.
//
//===----------------------------------------------------------------------===//

#include "Planning/PackingChecker.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

std::optional<std::pair<size_t, size_t>>
planning::findOverlap(ArrayRef<Buffer> buffers, ArrayRef<int64_t> offsets) {
  // The time, whether bytes are taken, the buffer, and the bytes.
  SmallVector<std::tuple<int64_t, bool, size_t, int64_t, int64_t>> events;
  for (auto [id, buffer, offset] : enumerate(buffers, offsets))
    for (const Piece &piece : buffer.pieces)
      for (bool isTaken : {true, false})
        events.emplace_back(isTaken ? piece.times.begin : piece.times.end,
                            isTaken, id, offset + piece.bytes.begin,
                            offset + piece.bytes.end);
  sort(events);

  // For the end of each range of bytes in use, its start and its buffer.
  std::map<int64_t, std::pair<int64_t, size_t>> taken;
  for (auto [time, isTaken, id, begin, end] : events) {
    if (!isTaken) {
      taken.erase(end);
      continue;
    }
    if (auto next = taken.upper_bound(begin);
        next != taken.end() && next->second.first < end)
      return std::pair(next->second.second, id);
    taken[end] = {begin, id};
  }
  return std::nullopt;
}

bool planning::isValidPacking(ArrayRef<Buffer> buffers,
                              ArrayRef<int64_t> offsets) {
  for (auto [buffer, offset] : zip_equal(buffers, offsets))
    if (offset < 0 || offset % buffer.alignment != 0 ||
        offset != buffer.fixedOffset.value_or(offset))
      return false;
  return !findOverlap(buffers, offsets);
}
