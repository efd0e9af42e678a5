//===- LowerArenas.cpp - Arenas as upstream's ops -------------------------===//

#include "Transforms/Plan/LowerArenas.h"

#include "Analysis/Plan/Arenas.h"
#include "IR/Sizes.h"
#include "Transforms/Plan/Shelves.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

/// Upstream's deallocation refuses a function with any other deallocation.
template <typename Op>
static Op markAsManaged(Op op) {
  op->setDiscardableAttr(
      bufferization::BufferizationDialect::kManualDeallocation,
      UnitAttr::get(op.getContext()));
  return op;
}

static Value allocateOnEntry(RewriterBase &rewriter,
                             FunctionOpInterface function, ArenaOp arena,
                             ValueRange openSize = {}) {
  Value storage = markAsManaged(memref::AllocOp::create(
      rewriter, arena.getLoc(), getFrameType(arena), openSize,
      rewriter.getI64IntegerAttr(kStorageAlignment)));
  for (Block &block : function.getFunctionBody()) {
    if (!block.back().hasTrait<OpTrait::ReturnLike>())
      continue;
    rewriter.setInsertionPoint(&block.back());
    markAsManaged(memref::DeallocOp::create(rewriter, arena.getLoc(), storage));
  }
  return storage;
}

void exg::lowerArenas(FunctionOpInterface function, bool areArguments) {
  IRRewriter rewriter(function.getContext());
  for (ArenaOp arena : getArenas(function)) {
    rewriter.setInsertionPoint(arena);
    if (arena.getType().isOpen()) {
      ShelfPlaces places(rewriter, arena);
      places.replaceSlots(
          allocateOnEntry(rewriter, function, arena, places.end));
      arena.erase();
      continue;
    }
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
