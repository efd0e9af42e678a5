//===- PipeLoop.h - The loop of a pipe --------------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_STREAM_PIPELOOP_H
#define EXG_TRANSFORMS_STREAM_PIPELOOP_H

#include "Transforms/Stream/PipeChoice.h"

namespace mlir::exg {

void replaceByLoop(TimedPipe pipe);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_STREAM_PIPELOOP_H
