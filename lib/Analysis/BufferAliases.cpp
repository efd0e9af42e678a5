//===- BufferAliases.cpp - Buffers and their views ------------------------===//

#include "Analysis/BufferAliases.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;

Value exg::getRootBuffer(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
    buffer = view.getViewSource();
  return buffer;
}

static Value skipReshapes(Value buffer) {
  while (isa_and_present<memref::CollapseShapeOp, memref::ExpandShapeOp>(
      buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
  return buffer;
}

bool exg::isSameView(Value a, Value b) {
  return cast<ShapedType>(a.getType()).getShape() ==
             cast<ShapedType>(b.getType()).getShape() &&
         skipReshapes(a) == skipReshapes(b);
}

SmallVector<Operation *> exg::getAccesses(Value root) {
  SmallVector<Operation *> accesses;
  SmallVector<Value> pending = {root};
  while (!pending.empty()) {
    Value buffer = pending.pop_back_val();
    for (Operation *user : buffer.getUsers()) {
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (view && view.getViewSource() == buffer)
        pending.push_back(view.getViewDest());
      else
        accesses.push_back(user);
    }
  }
  return accesses;
}

bool exg::mayEscape(Value root) {
  return llvm::any_of(getAccesses(root), [](Operation *op) {
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>) &&
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<VectorType>))
      return true;
    // An op that neither reads nor writes must want the address.
    return !isa<CallOp>(op) && !hasEffect<MemoryEffects::Read>(op) &&
           !hasEffect<MemoryEffects::Write>(op);
  });
}
