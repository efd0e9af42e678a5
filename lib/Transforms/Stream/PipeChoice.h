//===- PipeChoice.h - Deciding which kernels become pipes -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_STREAM_PIPECHOICE_H
#define EXG_TRANSFORMS_STREAM_PIPECHOICE_H

#include "Transforms/Stream/Pipe.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

struct TimedPipe {
  SmallVector<Stage, 0> stages;
  Timetable timetable;
};

/// Returns the pipes with the fewest bands that keep the live tensors of
/// `graph` within `budget`, or else as near to it as pipes can. No two share a
/// kernel.
SmallVector<TimedPipe, 0> choosePipes(GraphOp graph, int64_t budget);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_STREAM_PIPECHOICE_H
