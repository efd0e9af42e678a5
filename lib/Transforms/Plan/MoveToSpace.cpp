//===- MoveToSpace.cpp - Giving an allocation a memory space --------------===//

#include "Transforms/Plan/MoveToSpace.h"

#include "Transforms/Bufferize/Views.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::exg;

static bool keepsSpace(OpOperand &use) {
  return use.getOperandNumber() == 0 &&
         isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::ReinterpretCastOp, memref::ReshapeOp, memref::SubViewOp,
             memref::TransposeOp, memref::ViewOp>(use.getOwner());
}

static bool acceptsAnySpace(Operation *op) {
  return isa<CopyOp, KernelOp, VectorTransferOpInterface,
             affine::AffineReadOpInterface, affine::AffineWriteOpInterface,
             linalg::LinalgOp, memref::CopyOp, memref::DimOp, memref::LoadOp,
             memref::StoreOp, vector::LoadOp, vector::MaskedLoadOp,
             vector::MaskedStoreOp, vector::StoreOp>(op);
}

void exg::moveAllocation(memref::AllocOp alloc, Attribute space) {
  OpBuilder builder(alloc);
  for (SmallVector<Value> pending = {alloc}; !pending.empty();) {
    Value buffer = pending.pop_back_val();
    auto type = cast<BaseMemRefType>(buffer.getType());
    buffer.setType(moveToSpace(type, space));
    Value back;
    for (OpOperand *use :
         llvm::to_vector(llvm::make_pointer_range(buffer.getUses()))) {
      if (keepsSpace(*use)) {
        pending.push_back(use->getOwner()->getResult(0));
      } else if (!acceptsAnySpace(use->getOwner())) {
        builder.setInsertionPointAfterValue(buffer);
        back = back ? back
                    : memref::MemorySpaceCastOp::create(
                          builder, buffer.getLoc(), type, buffer);
        use->set(back);
      }
    }
  }
}
