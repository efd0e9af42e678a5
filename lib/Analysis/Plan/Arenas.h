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

/// Whether any buffer of `function` has been given its place.
bool isPlanned(FunctionOpInterface function);

bool hasOpenArena(FunctionOpInterface function);

/// Returns their total size. An open arena counts at the typical extents.
int64_t getArenaBytes(FunctionOpInterface function);

/// Where the slots of an arena lie. For an open one, that is at the typical
/// extents.
class ArenaMap {
public:
  explicit ArenaMap(ArenaOp arena);

  int64_t getBytes() const { return bytes; }
  /// Returns nothing for a slot of another arena.
  std::optional<int64_t> findOffset(SlotOp slot) const;

private:
  /// For the arena, and each of its shelves.
  DenseMap<Value, int64_t> starts;
  int64_t bytes = 0;
};

/// Returns the size of `slot`; if that is open, at the typical extents, and at
/// least one.
int64_t getStatedBytes(SlotOp slot);

/// Returns the shelves of `arena`, each after those that it lies above.
SmallVector<ShelfOp> getShelves(ArenaOp arena);

/// Returns the operands of `call` that hold the arenas of `callee`, if it takes
/// them.
OperandRange getFrames(Operation *call, FunctionOpInterface callee);

/// Returns the type of a buffer that holds `arena`.
MemRefType getFrameType(ArenaOp arena);

} // namespace mlir::exg

#endif // EXG_ANALYSIS_PLAN_ARENAS_H
