//===- Wavefront.h - Deciding to run trips together -------------*- C++ -*-===//
//
// Each trip of a stencil's loop streams whole grids through the cache. A
// *wavefront* takes a band of rows through many trips before it turns to the
// next band. Each kernel that it runs lags some rows behind the one before:
//
//            rows ->
//   trip 0   |  band 0  |  band 1  |  band 2  |
//   trip 1   | band 0 |  band 1  |  band 2  | 3
//   trip 2   | band 0|  band 1  |  band 2  |  3
//
// The lag is the farthest that a kernel reads from where any writes. So each
// element is still read and written in the order of the loop, in the buffers
// that it had: nothing is copied, and nothing computed twice.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_CPU_WAVEFRONT_H
#define EXG_CODEGEN_CPU_WAVEFRONT_H

#include "Analysis/BufferAliases.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

struct Wavefront {
  /// Returns nothing unless that is safe, and the buffers of `loop` are larger
  /// than `cacheBytes`.
  static std::optional<Wavefront> find(ForOp loop, const BufferAliases &aliases,
                                       int64_t cacheBytes);

  ForOp loop;
  /// The most rows that a kernel has. They are the first of its loops that has
  /// several trips.
  int64_t rows = 0;
  int64_t bandRows = 0;
  /// In rows, from one kernel to the next, and from one trip to the next.
  int64_t kernelLag = 0, tripLag = 0;
  /// The trips that one pass over the rows makes.
  int64_t tripsPerPass = 0;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_WAVEFRONT_H
