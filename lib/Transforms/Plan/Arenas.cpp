//===- Arenas.cpp - The arenas of a function, and the frames of a call ----===//

#include "Transforms/Plan/Arenas.h"

#include "IR/Sizes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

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

static Value allocateOnEntry(RewriterBase &rewriter,
                             FunctionOpInterface function, ArenaOp arena) {
  rewriter.setInsertionPoint(arena);
  Value storage =
      memref::AllocOp::create(rewriter, arena.getLoc(), getFrameType(arena),
                              rewriter.getI64IntegerAttr(kStorageAlignment));
  for (Block &block : function.getFunctionBody()) {
    if (!block.back().hasTrait<OpTrait::ReturnLike>())
      continue;
    rewriter.setInsertionPoint(&block.back());
    memref::DeallocOp::create(rewriter, arena.getLoc(), storage);
  }
  return storage;
}

void exg::lowerArenas(FunctionOpInterface function, bool areArguments) {
  IRRewriter rewriter(function.getContext());
  for (ArenaOp arena : getArenas(function)) {
    if (areArguments)
      (void)function.insertArgument(function.getNumArguments(),
                                    getFrameType(arena), nullptr,
                                    arena.getLoc());
    Value storage = areArguments ? function.getArguments().back()
                                 : allocateOnEntry(rewriter, function, arena);
    for (Operation *user : llvm::make_early_inc_range(arena->getUsers())) {
      auto slot = cast<SlotOp>(user);
      rewriter.setInsertionPoint(slot);
      Value offset = arith::ConstantIndexOp::create(rewriter, slot.getLoc(),
                                                    slot.getOffset());
      rewriter.replaceOpWithNewOp<memref::ViewOp>(slot, slot.getType(), storage,
                                                  offset, ValueRange());
    }
    arena.erase();
  }
}
