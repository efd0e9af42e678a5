//===- Pipe.h - Kernels that pass rows on, and their timetable --*- C++ -*-===//
//
// A *pipe* is kernels that share one loop, each of which computes a band of its
// rows once in a *period* of trips. The period doubles behind a stride of two.
// A kernel's *delay* is the trip of its first band: the latest that still
// serves its readers. With a window of three rows and then a stride of two:
//
//   trip      0   1   2   3   4   5
//   a         a0  a1  a2  a3  a4  a5      period 1, delay 0, a ring of 3
//   b(a)          b0  b1  b2  b3  b4      period 1, delay 1, a ring of 2
//   c(b)              c0      c1          period 2, delay 2
//
// A ring holds the rows from the oldest that a reader needs to the newest.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_STREAM_PIPE_H
#define EXG_TRANSFORMS_STREAM_PIPE_H

#include "Transforms/Stream/RowReads.h"

namespace mlir::exg {

struct Stage {
  KernelOp kernel;
  /// The loop that runs in bands, and its trips.
  unsigned loop;
  int64_t rows;
  /// The bytes of a row of the result. Zero if the loop reduces.
  int64_t rowBytes;
  /// Its rows for each of the last stage.
  int64_t pace = 1;
  /// One for each input that the loop moves through.
  SmallVector<RowRead, 2> reads = {};
};

struct Pipe {
  /// Returns the longest pipe that ends in `loop` of `root`, if it has several
  /// stages. Any number of its first stages is a pipe too.
  static std::optional<Pipe> find(KernelOp root, unsigned loop);

  /// From the last kernel backward. Only its result is used outside.
  SmallVector<Stage, 0> stages;
};

struct Timetable {
  struct Entry {
    int64_t period, delay;
    /// The rows that hold the result. The last stage has all.
    int64_t ringRows;
  };

  Timetable(ArrayRef<Stage> stages, int64_t bandRows);

  int64_t bandRows, trips = 0;
  /// Of all rings but the last stage's.
  int64_t ringBytes = 0;
  SmallVector<Entry> entries;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_STREAM_PIPE_H
