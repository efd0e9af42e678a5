//===- Appends.cpp - Tensors that grow where they lie ---------------------===//

#include "Analysis/Appends.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "exg/IR/Ops.h"

using namespace mlir;
using namespace mlir::exg;

Value exg::skipTensorCasts(Value tensor) {
  while (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    tensor = cast.getSource();
  return tensor;
}

/// Whether the slice of `op` starts where the whole does, and has its rank.
template <typename SliceOp>
static bool isPrefix(SliceOp op) {
  return op && op.hasZeroOffset() && op.hasUnitStride() &&
         op.getDroppedDims().none();
}

static bool startsEmptyTensor(tensor::InsertSliceOp op) {
  return isPrefix(op) &&
         skipTensorCasts(op.getDest()).getDefiningOp<tensor::EmptyOp>();
}

/// Returns the store that `value` is a prefix of, or null.
static Value findStore(Value value) {
  auto slice = value.getDefiningOp<tensor::ExtractSliceOp>();
  if (!isPrefix(slice))
    return nullptr;
  Value source = skipTensorCasts(slice.getSource());
  Operation *owner = isa<OpResult>(source)
                         ? source.getDefiningOp()
                         : source.getParentBlock()->getParentOp();
  return isStructured(owner) || isa<ReadOp>(owner) ? source : findStore(source);
}

/// Whether `op` has no effect but that it may fail.
static bool onlyChecks(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<StatusResource>(effect.getResource());
         });
}

OpOperand *exg::getUpdatedOperand(Operation *op) {
  if (isa_and_present<tensor::InsertOp, tensor::InsertSliceOp>(op))
    return cast<DestinationStyleOpInterface>(op).getDpsInitOperand(0);
  if (!isa_and_present<ForOp>(op) || op->getNumResults() != 1 ||
      !onlyChecks(op))
    return nullptr;
  Carry carry = getCarries(op).front();
  Value next = carry.forwarded.front()->get();
  OpOperand *updated = getUpdatedOperand(next.getDefiningOp());
  return updated && updated->get() == carry.arguments.front() &&
                 updated->get().hasOneUse() && next.hasOneUse()
             ? carry.init
             : nullptr;
}

std::optional<Append> Append::find(tensor::InsertSliceOp stow) {
  auto isPassedOn = [](Operation *user) {
    return isa<WriteOp>(user) ||
           isStructured(user->hasTrait<OpTrait::IsTerminator>()
                            ? user->getParentOp()
                            : user);
  };
  if (!startsEmptyTensor(stow) ||
      llvm::none_of(stow->getOperandTypes(), isOpen) ||
      !llvm::all_of(stow->getUsers(), isPassedOn))
    return std::nullopt;

  Append append;
  Value value = skipTensorCasts(stow.getSource());
  while (OpOperand *updated = getUpdatedOperand(value.getDefiningOp())) {
    auto slice = value.getDefiningOp<tensor::InsertSliceOp>();
    if (startsEmptyTensor(slice)) {
      value = skipTensorCasts(slice.getSource());
      continue;
    }
    append.updates.push_back(updated->getOwner());
    value = skipTensorCasts(updated->get());
  }
  std::reverse(append.updates.begin(), append.updates.end());
  append.store = findStore(value);
  return append.store ? std::optional(append) : std::nullopt;
}
