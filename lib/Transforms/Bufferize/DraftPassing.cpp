//===- DraftPassing.cpp - Channels that pass buffers on -------------------===//
//
// If the sizes of a channel may change, no one buffer will do for it. Nor does
// a choice among read-only tensors need one. Such a channel passes buffers as
// it passed tensors:
//
//   %r = scf.if %c -> tensor<?xf32>   =>   %r = scf.if %c -> memref<?xf32>
//
// The model does not follow them, so whatever is passed escapes and is never
// written again. To update what arrives takes a copy.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Drafter.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns what `buffer` is a view of, or a frozen copy of a view of.
Value Drafter::findRoot(Value buffer) {
  for (Value next = buffer; next; next = thawed.lookup(buffer))
    buffer = memref::skipViewLikeOps(cast<MemrefValue>(next));
  return buffer;
}

/// Returns a view with the contents of `buffer` that needs no frozen copy, as
/// far as the strides allow.
Value Drafter::thaw(Value buffer) {
  if (Value view = thawed.lookup(buffer))
    return thaw(view);
  Operation *view = buffer.getDefiningOp();
  if (!view || !acceptsAnyLayout(view))
    return buffer;
  Value source = thaw(view->getOperand(0));
  return source != view->getOperand(0) &&
                 inferViewType(view, cast<BaseMemRefType>(source.getType()))
             ? cloneView(rewriter, view, source)
             : buffer;
}

bool Drafter::isReadOnly(Value root) {
  if (auto argument = dyn_cast<BlockArgument>(root);
      argument && argument.getOwner() == &function.front())
    return boundary.arguments[argument.getArgNumber()].role ==
           Boundary::Argument::Role::ReadOnly;
  Operation *op = root.getDefiningOp();
  return isa_and_present<memref::GetGlobalOp>(op) ||
         (op && op->getDiscardableAttr(kKeptCast) && !isHeld(root));
}

/// A graph lends its inputs instead, which keeps their layouts known.
bool Drafter::passesOnlyInputs(const Channel &channel) {
  return !isa<GraphOp>(function) &&
         llvm::all_of(channel.sources, [&](OpOperand *source) {
           return isReadOnly(findRoot(bufferOf(source->get())));
         });
}

/// Anything else may be the carry of a loop, which each trip overwrites.
bool Drafter::isStable(Value root, ArrayRef<Value> carries) {
  if (Operation *op = root.getDefiningOp();
      isa_and_present<CallOpInterface, memref::AllocOp>(op))
    return !llvm::is_contained(carries, root);
  return isReadOnly(root) || notes.exclusive.contains(root) ||
         llvm::is_contained(function.getArguments(), root);
}

void Drafter::receive(Value target, Arrival arrival) {
  if (arrival.isStable)
    notes.exclusive[target] = false;
  auto getBuffer = [&] {
    target.setType(arrival.type);
    return freeze(target.getLoc(), target, /*mayChange=*/false);
  };
  rewriter.setInsertionPointAfterValue(target);
  if (isa<BlockArgument>(target))
    replacePlaceholder(target, getBuffer());
  else
    rebind(target, getBuffer);
}

FailureOr<SmallVector<Drafter::Arrival>>
Drafter::passBuffers(Operation *op, ArrayRef<const Channel *> channels,
                     ArrayRef<Value> carries) {
  OpBuilder::InsertionGuard guard(rewriter);
  auto getView = [&](OpOperand *source) {
    rewriter.setInsertionPoint(source->getOwner());
    return thaw(bufferOf(source->get()));
  };
  // One channel may feed another, so all have strides if any needs them.
  bool hasStrides = llvm::any_of(channels, [&](const Channel *channel) {
    return llvm::any_of(channel->sources, [&](OpOperand *source) {
      return !isDense(getView(source).getType());
    });
  });
  auto types = llvm::map_to_vector(channels, [&](const Channel *channel) {
    return hasStrides ? getStridedBufferType(chooseType(*channel))
                      : chooseType(*channel);
  });
  // The arguments of blocks are taken as stable until a source shows otherwise.
  SmallVector<Value> arguments;
  for (auto [channel, type] : llvm::zip_equal(channels, types))
    for (Value target : llvm::make_filter_range(channel->targets,
                                                llvm::IsaPred<BlockArgument>))
      receive(arguments.emplace_back(target), {type, /*isStable=*/true});

  bool areStable = true;
  for (auto [channel, type] : llvm::zip_equal(channels, types)) {
    for (OpOperand *source : channel->sources) {
      Value view = getView(source);
      Value root = memref::skipViewLikeOps(cast<MemrefValue>(view));
      if (isHeld(root))
        view = clone(source->getOwner()->getLoc(), view, CopyPurpose::Unknown);
      else if (!isStable(root, carries) && !carries.empty() && !isBranch(op))
        view = clone(source->getOwner()->getLoc(), view, CopyPurpose::Relay);
      else
        areStable &= isStable(root, carries);
      FailureOr<Value> converted = convert(source->getOwner(), view, type);
      if (failed(converted))
        return failure();
      source->set(*converted);
    }
  }
  if (!areStable)
    for (Value argument : arguments)
      notes.exclusive.erase(argument);

  SmallVector<Arrival> arrivals;
  for (auto [channel, type] : llvm::zip_equal(channels, types))
    if (isa<OpResult>(channel->targets.back()))
      arrivals.push_back({type, areStable});
  return arrivals;
}
