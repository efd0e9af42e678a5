//===- Arenas.h - Arenas, and the frames of calls ---------------*- C++ -*-===//
//
// Functions are planned, checked and reported as graphs are, with `exg.arena`
// and `exg.slot`. Only then are those ops turned into upstream's.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_ANALYSIS_PLAN_ARENAS_H
#define EXG_ANALYSIS_PLAN_ARENAS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Returns the arenas of `function`, one for each memory space that it uses.
SmallVector<ArenaOp> getArenas(FunctionOpInterface function);

/// Returns their total size.
int64_t getArenaBytes(FunctionOpInterface function);

/// Returns the operands of `call` that hold the arenas of `callee`, if it takes
/// them.
OperandRange getFrames(Operation *call, FunctionOpInterface callee);

/// Returns the type of a buffer that holds `arena`.
MemRefType getFrameType(ArenaOp arena);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_ARENAS_H
