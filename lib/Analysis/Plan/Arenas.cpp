//===- Arenas.cpp - The arenas of a function, and the frames of a call ----===//

#include "Analysis/Plan/Arenas.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/Sizes.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<ArenaOp> exg::getArenas(FunctionOpInterface function) {
  if (function.isExternal())
    return {};
  return llvm::to_vector(function.front().getOps<ArenaOp>());
}

bool exg::isPlanned(FunctionOpInterface function) {
  return !function.isExternal() &&
         llvm::any_of(function.front(), llvm::IsaPred<ArenaOp, ReclaimOp>);
}

bool exg::hasOpenArena(FunctionOpInterface function) {
  return llvm::any_of(getArenas(function),
                      [](ArenaOp arena) { return arena.getType().isOpen(); });
}

int64_t exg::getArenaBytes(FunctionOpInterface function) {
  int64_t bytes = 0;
  for (ArenaOp arena : getArenas(function))
    bytes += ArenaMap(arena).getBytes();
  return bytes;
}

static int64_t getStatedBytes(ShelfOp shelf) {
  return shelf.getBytes()
             ? std::clamp<int64_t>(estimate(findExtent(shelf.getBytes())), 1,
                                   kMaxBufferBytes)
             : shelf.getType().getSize();
}

int64_t exg::getStatedBytes(SlotOp slot) {
  auto shelf = slot.getArena().getDefiningOp<ShelfOp>();
  return shelf && shelf.getBytes()     ? ::getStatedBytes(shelf)
         : hasByteSize(slot.getType()) ? getByteSize(slot.getType())
                                       : 1;
}

SmallVector<ShelfOp> exg::getShelves(ArenaOp arena) {
  if (!arena.getType().isOpen())
    return {};
  return llvm::filter_to_vector(
      arena->getBlock()->getOps<ShelfOp>(),
      [&](ShelfOp shelf) { return shelf.getArena() == arena; });
}

ArenaMap::ArenaMap(ArenaOp arena)
    : starts({{arena, 0}}),
      bytes(arena.getType().isOpen() ? 0 : arena.getType().getSize()) {
  DenseMap<Value, int64_t> ends;
  for (ShelfOp shelf : getShelves(arena)) {
    int64_t start = 0;
    for (Value below : shelf.getBelow())
      start = std::max(start, ends.at(below));
    starts[shelf] = start;
    ends[shelf] =
        llvm::alignTo(start + ::getStatedBytes(shelf), kStorageAlignment);
    bytes = std::max(bytes, ends.at(shelf));
  }
}

std::optional<int64_t> ArenaMap::findOffset(SlotOp slot) const {
  auto found = starts.find(slot.getArena());
  return found == starts.end()
             ? std::nullopt
             : std::optional<int64_t>(found->second + slot.getOffset());
}

OperandRange exg::getFrames(Operation *call, FunctionOpInterface callee) {
  return call->getOperands().drop_front(callee.getNumArguments());
}

MemRefType exg::getFrameType(ArenaOp arena) {
  return MemRefType::get(
      arena.getType().getSize(), IntegerType::get(arena.getContext(), 8),
      MemRefLayoutAttrInterface(), arena.getMemorySpaceAttr());
}
