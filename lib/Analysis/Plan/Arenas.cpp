//===- Arenas.cpp - The arenas of a function, and the frames of a call ----===//

#include "Analysis/Plan/Arenas.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<ArenaOp> exg::getArenas(FunctionOpInterface function) {
  if (function.isExternal())
    return {};
  return llvm::to_vector(function.front().getOps<ArenaOp>());
}

int64_t exg::getArenaBytes(FunctionOpInterface function) {
  int64_t bytes = 0;
  for (ArenaOp arena : getArenas(function))
    bytes += arena.getType().getSize();
  return bytes;
}

OperandRange exg::getFrames(Operation *call, FunctionOpInterface callee) {
  return call->getOperands().drop_front(callee.getNumArguments());
}

MemRefType exg::getFrameType(ArenaOp arena) {
  return MemRefType::get(
      arena.getType().getSize(), IntegerType::get(arena.getContext(), 8),
      MemRefLayoutAttrInterface(), arena.getMemorySpaceAttr());
}
