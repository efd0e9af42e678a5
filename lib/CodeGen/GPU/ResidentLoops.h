//===- ResidentLoops.h - Loops that the device controls ---------*- C++ -*-===//
//
// A loop that is too large for one block would return to the host whenever data
// decides something. A *resident* loop instead keeps its scalars and the
// addresses of its buffers in the mailbox. Its kernels then take the same
// arguments in every trip, so the host queues each just once, in regions that
// the device repeats or skips (Runtime/Launcher.h):
//
//   exg.for %i ... {              launch: word 1 = lower, word 2 = in range
//     A(%i)                       while word 2 {
//     exg.if (load) { B }   =>      launch A(word 1)
//   }                               launch: word 3 = load
//                                   if word 3 { launch B }
//                                   launch: step word 1, and test it
//                                 }
//
//===----------------------------------------------------------------------===//

#ifndef EXG_CODEGEN_GPU_RESIDENTLOOPS_H
#define EXG_CODEGEN_GPU_RESIDENTLOOPS_H

#include "CodeGen/GPU/DeviceRun.h"
#include "CodeGen/GPU/Needs.h"

namespace mlir::exg {

struct ResidentLoop {
  struct Step {
    enum class Kind : uint8_t { Launch, OpenIf, OpenWhile, Close };

    Kind kind;
    /// The position of a run, or the word of a condition.
    int64_t number = 0;
  };

  /// Returns nothing if the loop is too long, or has an op that only the host
  /// can run. It changes nothing in the module.
  static std::optional<ResidentLoop> plan(Operation *loop,
                                          NeedsAnalysis &needs);

  Operation *loop;
  SmallVector<DeviceRun, 0> runs;
  SmallVector<Step> steps;
  /// Where the loop leaves its results.
  SmallVector<Mail> results;
  /// Holds the arithmetic of counters and conditions, for the runs to repeat.
  /// It uses values of the loop, so it must go first.
  std::unique_ptr<Block> arithmetic = std::make_unique<Block>();
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_RESIDENTLOOPS_H
