//===- OrderOps.cpp - Order that data does not imply ----------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

OpFoldResult AfterOp::fold(FoldAdaptor) {
  return getDependences().empty() ? getValue() : OpFoldResult();
}

namespace {
struct OrderResource : SideEffects::Resource::Base<OrderResource> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OrderResource)
  StringRef getName() final { return "Order"; }
};
} // namespace

void AfterOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  // Nothing else would keep it, since readers use the buffer directly.
  if (llvm::any_of(getOperandTypes(), llvm::IsaPred<BaseMemRefType>))
    effects.emplace_back(MemoryEffects::Write::get(), OrderResource::get());
}

#define GET_OP_CLASSES
#include "exg/IR/OrderOps.cpp.inc"

void ExgDialect::registerOrderOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/OrderOps.cpp.inc"
      >();
}
