//===- Rotating.cpp - Allocations that outlive a trip ---------------------===//

#include "Transforms/Plan/Rotating.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> exg::findCarriers(const BufferAliases::Root &root,
                                     DominanceInfo &dominance) {
  // A value that is there before the allocation can only be an earlier one.
  auto carriers = llvm::filter_to_vector(root.aliases, [&](Value alias) {
    return isa<BlockArgument>(alias) &&
           dominance.properlyDominates(alias, root.value.getDefiningOp());
  });
  llvm::stable_sort(carriers, [&](Value a, Value b) {
    return dominance.properlyDominates(a.getParentBlock(), b.getParentBlock());
  });
  return carriers;
}

Operation *exg::getStartOfRotation(Value carrier) {
  Block *block = carrier.getParentBlock();
  return block->isEntryBlock() ? block->getParentOp()
                               : block->getParent()->front().getTerminator();
}

Value exg::buildFreeShare(OpBuilder &at, Value storage, Value offset,
                          Value shareBytes, ArrayRef<Value> carriers) {
  ImplicitLocOpBuilder builder(storage.getLoc(), at);
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer);
  };
  // Addresses are only compared, so the plan can still follow the buffers.
  constexpr int64_t kNoBytes = 0;
  MemRefType empty = MemRefType::Builder(cast<MemRefType>(storage.getType()))
                         .setShape(kNoBytes);
  SmallVector<Value> offsets = {offset}, starts;
  for (size_t share : llvm::seq(carriers.size() + 1)) {
    if (share != 0)
      offsets.push_back(
          builder.createOrFold<arith::AddIOp>(offsets.back(), shareBytes));
    starts.push_back(getAddress(memref::ViewOp::create(
        builder, empty, storage, offsets.back(), ValueRange())));
  }
  auto addresses = llvm::map_to_vector(carriers, getAddress);

  Value chosen = offsets.back();
  for (size_t share : llvm::reverse(llvm::seq(carriers.size()))) {
    Value isFree;
    for (Value address : addresses) {
      Value isBelow = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult,
                                            address, starts[share]);
      Value isAbove = arith::CmpIOp::create(builder, arith::CmpIPredicate::uge,
                                            address, starts[share + 1]);
      Value misses = arith::OrIOp::create(builder, isBelow, isAbove);
      isFree = isFree ? arith::AndIOp::create(builder, isFree, misses) : misses;
    }
    chosen = arith::SelectOp::create(builder, isFree, offsets[share], chosen);
  }
  return chosen;
}
