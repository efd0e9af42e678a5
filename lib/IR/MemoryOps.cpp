//===- MemoryOps.cpp - Copies, arenas and slots ---------------------------===//

#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult CopyOp::verify() {
  MemRefType source = getSource().getType(), target = getTarget().getType();
  if (failed(verifyCompatibleShape(source, target)) || // (C1)
      source.getElementType() != target.getElementType())
    return emitOpError() << "cannot copy " << source << " to " << target;
  return success();
}

LogicalResult ArenaOp::verify() {
  bool isOpen = getType().isOpen();
  for (Operation *user : getResult().getUsers())
    if (isOpen ? !isa<ShelfOp>(user) : !isa<SlotOp>(user)) // (C2)
      return user->emitOpError() << "cannot use an arena; take a "
                                 << (isOpen ? "shelf" : "slot") << " of it";
  return success();
}

LogicalResult ShelfOp::verify() {
  auto arena = getArena().getDefiningOp<ArenaOp>();
  auto isInArena = [&](Value other) {
    auto shelf = other.getDefiningOp<ShelfOp>();
    return shelf && shelf.getArena() == arena;
  };
  Operation *size = getBytes() ? getBytes().getDefiningOp() : nullptr;
  if (!arena || arena->getBlock() != (*this)->getBlock() ||
      (size && (size->getBlock() != arena->getBlock() ||
                !size->isBeforeInBlock(arena))) ||
      !llvm::all_of(getBelow(), isInArena)) // (C1)
    return emitOpError("must lie beside its arena, which its size precedes, "
                       "and above shelves of that");
  if (getType().isOpen() != static_cast<bool>(getBytes())) // (C2)
    return emitOpError("must give its bytes if, and only if, its size is '?'");
  for (Operation *user : getResult().getUsers())
    if (!isa<ShelfOp, SlotOp>(user)) // (C3)
      return user->emitOpError("cannot use a shelf; take a slot of it");
  return success();
}

LogicalResult ReclaimOp::verify() {
  auto input = dyn_cast<BlockArgument>(getBuffer());
  MemRefType type = getBuffer().getType();
  if (!input ||
      !cast<GraphOp>((*this)->getParentOp())
           .getArgAttr(input.getArgNumber(), ExgDialect::kDonatedAttrName) ||
      !type.getLayout().isIdentity() || !hasByteSize(type) ||
      getByteSize(type) != getType().getSize()) // (C1)
    return emitOpError("must take all of a dense input that is donated");
  for (Operation *user : getResult().getUsers()) {
    auto slot = dyn_cast<SlotOp>(user);
    if (!slot || !hasByteSize(slot.getType()) ||
        getElementBytes(slot.getType().getElementType()) >
            getElementBytes(type.getElementType())) // (C2)
      return user->emitOpError(
          "must be a slot with elements no wider than those of the input");
  }
  return success();
}

LogicalResult SlotOp::verify() {
  MemRefType type = getType();
  if (getArena().getType().isOpen()) { // (C4)
    if (getOffset() == 0 && type.getLayout().isIdentity() &&
        type.getRank() == 1 && type.isDynamicDim(0) &&
        type.getElementType().isInteger(8))
      return success();
    return emitOpError("must take all of a shelf of size '?', as bytes");
  }
  if (!type.getLayout().isIdentity() || !hasByteSize(type)) // (C1)
    return emitOpError() << "cannot lay out " << type << " in an arena";

  int64_t offset = getOffset();
  int64_t elementBytes = getElementBytes(type.getElementType());
  if (offset % elementBytes != 0) // (C2)
    return emitOpError() << "has offset " << offset
                         << ", which is not a multiple of " << elementBytes;

  // (C3), arranged so that a huge offset cannot overflow.
  int64_t size = getByteSize(type), capacity = getArena().getType().getSize();
  if (size <= capacity && offset <= capacity - size)
    return success();
  InFlightDiagnostic diag = emitOpError() << "needs " << size
                                          << " bytes at offset " << offset;
  diag.attachNote(getArena().getLoc())
      << "the arena holds " << capacity << " bytes";
  return diag;
}

#define GET_OP_CLASSES
#include "exg/IR/MemoryOps.cpp.inc"

void ExgDialect::registerMemoryOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/MemoryOps.cpp.inc"
      >();
}
