//===- DraftUnknown.cpp - Ops that stay on tensors ------------------------===//
//
// An op without a buffer form stays as it is, between casts. It sees each
// buffer through a `to_tensor` right before it, and what it gives is *adopted*
// as a buffer that is never written:
//
//   %t = bufferization.to_tensor %a
//   %u = "other.op"(%t)
//   %b = bufferization.to_buffer %u read_only
//
// Whoever bufferizes the op later may leave %u in the buffer of %t, so the
// model keeps that intact to the end of the block. A tensor that goes from one
// such op to the next needs no buffer.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Checks.h"
#include "Transforms/Bufferize/Drafter.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::exg;

using bufferization::ToBufferOp;
using bufferization::ToTensorOp;

static void markKept(Operation *cast) {
  cast->setDiscardableAttr(kKeptCast, UnitAttr::get(cast->getContext()));
}

bool exg::mayPassTensorsOn(Operation *op) {
  return op->getNumRegions() != 0 || llvm::any_of(op->getResults(), isTensor) ||
         (!op->getNextNode() && !isa<FunctionOpInterface>(op->getParentOp()));
}

void Drafter::adopt(ValueRange values) {
  for (Value tensor : values) {
    if (!isTensor(tensor) || tensor.use_empty())
      continue;
    rebind(tensor, [&] {
      Type type = getDefaultBufferType(tensor.getType(), context.options,
                                       context.options.unknownTypeConversion);
      auto view = ToBufferOp::create(rewriter, tensor.getLoc(), type, tensor,
                                     /*read_only=*/true);
      markKept(view);
      Value buffer = freeze(tensor.getLoc(), view, /*mayChange=*/false);
      adopted[buffer] = tensor;
      return buffer;
    });
  }
}

/// Whether `root` is adopted, and may end with the block that it is made in.
bool Drafter::isHeld(Value root) {
  auto view = root.getDefiningOp<ToBufferOp>();
  if (!view || !view->getDiscardableAttr(kKeptCast))
    return false;
  Operation *maker = view.getTensor().getDefiningOp();
  return maker ? maker->getNumRegions() != 0 || holders.contains(maker)
               : view.getTensor().getParentBlock() != &function.front();
}

Value Drafter::buildKeptTensor(Operation *user, Value tensor) {
  Value buffer = bufferOf(tensor), root = findRoot(buffer);
  if (!isReadOnly(root) && !llvm::is_contained(function.getArguments(), root))
    holders.insert(user);
  if (Value original = adopted.lookup(buffer);
      original && original.getType() == tensor.getType())
    return original;
  buffer = mayPassTensorsOn(user) && !isStable(root, {}) &&
                   isa<MemRefType>(buffer.getType())
               ? clone(user->getLoc(), buffer, CopyPurpose::Unknown)
               : thaw(buffer);
  auto kept =
      ToTensorOp::create(rewriter, user->getLoc(), tensor.getType(), buffer);
  markKept(kept);
  return kept;
}

void Drafter::keepTensors(Operation *op, bool alsoInRegions) {
  auto uses = llvm::to_vector(llvm::make_pointer_range(op->getOpOperands()));
  if (alsoInRegions)
    visitUsedValuesDefinedAbove(op->getRegions(),
                                [&](OpOperand *use) { uses.push_back(use); });
  rewriter.setInsertionPoint(op);
  DenseMap<Value, Value> kept;
  for (OpOperand *use : uses) {
    if (!isTensor(use->get()))
      continue;
    Value &tensor = kept[use->get()];
    tensor = tensor ? tensor : buildKeptTensor(op, use->get());
    use->set(tensor);
  }
}

LogicalResult Drafter::rewriteUnknown(Operation *op) {
  bool isOpaque = hasOpaqueRegions(op);
  keepTensors(op, /*alsoInRegions=*/isOpaque);
  if (isOpaque)
    op->walk([](Operation *nested) {
      if (isa<ToBufferOp, ToTensorOp>(nested))
        markKept(nested);
    });
  for (Region &region : op->getRegions()) {
    if (isOpaque || region.empty())
      continue;
    Block &block = region.front();
    rewriter.setInsertionPointToStart(&block);
    adopt(block.getArguments());
    if (failed(rewriteBlock(block)))
      return failure();
    keepTensors(&block.back());
  }
  rewriter.setInsertionPointAfter(op);
  adopt(op->getResults());
  return success();
}
