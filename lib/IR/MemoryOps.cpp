//===- MemoryOps.cpp - Copies, arenas and slots ---------------------------===//

#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

LogicalResult CopyOp::verify() {
  MemRefType source = getSource().getType(), target = getTarget().getType();
  if (source.getShape() != target.getShape() || // (C1)
      source.getElementType() != target.getElementType())
    return emitOpError() << "cannot copy " << source << " to " << target;
  return success();
}

LogicalResult ArenaOp::verify() {
  for (Operation *user : getResult().getUsers())
    if (!isa<SlotOp>(user)) // (C2)
      return user->emitOpError("cannot use an arena; take a slot of it");
  return success();
}

LogicalResult SlotOp::verify() {
  MemRefType type = getType();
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
