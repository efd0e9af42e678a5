//===- Packing.h - Placing buffers in one arena -----------------*- C++ -*-===//

#ifndef EXG_PLANNING_PACKING_H
#define EXG_PLANNING_PACKING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::exg::planning {

/// The integers from `begin` up to, but not including, `end`.
struct Interval {
  int64_t getLength() const { return end - begin; }
  bool isEmpty() const { return end <= begin; }
  bool overlaps(Interval other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }

  int64_t begin = 0;
  int64_t end = 0;
};

/// The bytes of a buffer, counted from its offset, that are in use at some
/// times.
struct Piece {
  Interval times;
  Interval bytes;
};

struct Buffer {
  /// Returns a buffer that is wholly in use at `times`.
  static Buffer get(llvm::ArrayRef<Interval> times, int64_t size,
                    int64_t alignment = 1);

  /// Returns the times from the first piece to the last.
  Interval getLifespan() const {
    return pieces.empty()
               ? Interval()
               : Interval{pieces.front().times.begin, pieces.back().times.end};
  }

  /// In order of time, without overlap, and none of them empty.
  llvm::SmallVector<Piece, 1> pieces;
  int64_t size = 0;
  int64_t alignment = 1;
  std::optional<int64_t> fixedOffset = std::nullopt;
};

using Offsets = llvm::SmallVector<int64_t, 0>;

/// Offsets at which no bytes that are in use together overlap.
struct Packing {
  Offsets offsets;
  /// The end of the highest buffer.
  int64_t size = 0;
  /// It is proved that no packing is smaller than this.
  int64_t lowerBound = 0;
};

struct PackingOptions {
  /// Any packing of at most this size will do. Without it, the least is sought.
  std::optional<int64_t> capacity;
  /// Bounds the search. It counts steps, about a billion a second, rather than
  /// time, so that the result depends on nothing but the problem.
  int64_t budget = 100'000'000;
};

/// Returns the most bytes in use at once, which no packing can undercut.
int64_t getPeakBytes(llvm::ArrayRef<Buffer> buffers);

/// Returns the end of the highest buffer.
int64_t getPackedSize(llvm::ArrayRef<Buffer> buffers,
                      llvm::ArrayRef<int64_t> offsets);

/// Returns the best packing found, which may exceed the capacity. Buffers with
/// a fixed offset must not overlap each other.
Packing pack(llvm::ArrayRef<Buffer> buffers,
             const PackingOptions &options = {});

} // namespace mlir::exg::planning

#endif // EXG_PLANNING_PACKING_H
