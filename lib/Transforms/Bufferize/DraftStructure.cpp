//===- DraftStructure.cpp - Branches and loops in a draft -----------------===//
//
// Each tensor that a branch or loop passes on, a channel of Structure.h,
// becomes one buffer that is allocated ahead of the op. Whatever fed the
// channel now copies to that buffer:
//
//   %r = exg.for ... carry (%c = %init) {      %c = memref.alloc()
//     %next = f(%c)                            memref.copy %init, %c
//     exg.yield %next                    =>    exg.for ... {
//   }                                            %next = f(%c)
//                                                memref.copy %next, %c
//                                              }
//
// If the sizes of a channel may change, no one buffer will do, and the op is
// left to its own `BufferizableOpInterface`.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Transforms/Bufferize/Drafter.h"
#include "Transforms/Bufferize/Views.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the operand by which `op` itself feeds `channel`, or null.
static OpOperand *getInit(const Channel &channel, Operation *op) {
  OpOperand *first = channel.sources.front();
  return first->getOwner() == op ? first : nullptr;
}

/// Rewrites the regions of `op`. It is not yet known whether its channels can
/// have fixed buffers, so region arguments get placeholders.
LogicalResult
Drafter::rewriteChannelRegions(Operation *op, ArrayRef<Channel> channels,
                               DenseMap<Value, Value> &placeholders) {
  OpBuilder::InsertionGuard guard(rewriter);
  for (const Channel &channel : channels) {
    OpOperand *init = getInit(channel, op);
    Value like = init ? bufferOf(init->get()) : channel.targets.front();
    for (Value target : channel.targets) {
      if (!isa<BlockArgument>(target))
        continue;
      OpBuilder::InsertionGuard inner(rewriter);
      rewriter.setInsertionPointToStart(target.getParentBlock());
      Value placeholder = bufferization::ToBufferOp::create(
          rewriter, target.getLoc(), getDenseBufferType(like.getType()),
          target);
      placeholders[target] = placeholder;
      bind(target, placeholder);
    }
  }
  return rewriteRegions(op);
}

/// Returns for each channel a buffer from before `op` that has its sizes, or
/// null if its type tells them. Fails if the sizes may change in `op`.
std::optional<SmallVector<Value>>
Drafter::findSizes(Operation *op, ArrayRef<Channel> channels,
                   const DenseMap<Value, Value> &placeholders) {
  // In a graph, that has been checked on entry.
  if (isa<GraphOp>(function))
    return llvm::map_to_vector(channels, [&](const Channel &channel) {
      return isOpen(channel.targets.front().getType())
                 ? bufferOf(channel.sources.front()->get())
                 : Value();
    });

  // By induction, a region argument has the sizes of its channel's first
  // source.
  DenseMap<Value, Value> assumed;
  auto getOrigin = [&](OpOperand *source) {
    Value buffer = bufferOf(source->get());
    Value origin = sizeOrigins.lookup_or(buffer, buffer);
    return assumed.lookup_or(origin, origin);
  };
  SmallVector<Value> origins;
  for (const Channel &channel : channels) {
    auto type = cast<TensorType>(channel.targets.front().getType());
    if (!type.hasRank())
      return std::nullopt;
    Value origin =
        type.hasStaticShape() ? nullptr : getOrigin(channel.sources.front());
    if (origin && !isWithin(op->getBlock(), origin.getParentBlock()))
      return std::nullopt;
    origins.push_back(origin);
    for (Value target : channel.targets)
      if (Value placeholder = placeholders.lookup(target);
          placeholder && origin)
        assumed[placeholder] = origin;
  }
  for (auto [channel, origin] : llvm::zip_equal(channels, origins))
    for (OpOperand *source : channel.sources)
      if (origin && getOrigin(source) != origin)
        return std::nullopt;
  return origins;
}

void Drafter::handOver(Operation *sender,
                       ArrayRef<std::pair<Value, Value>> moves) {
  rewriter.setInsertionPoint(sender);
  Location loc = sender->getLoc();
  bool isEntry = !sender->hasTrait<OpTrait::IsTerminator>();
  CopyPurpose purpose = isEntry ? CopyPurpose::LoopEntry
                        : isBranch(sender->getParentOp())
                            ? CopyPurpose::Branch
                            : CopyPurpose::BackEdge;
  Operation *before = sender->getPrevNode();
  SmallVector<std::pair<Value, Value>> relayed(moves);
  llvm::erase_if(relayed,
                 [&](auto move) { return undefined.contains(move.first); });
  if (!isEntry && relayed.size() > 1)
    for (auto &move : relayed)
      move.first = clone(loc, move.first, CopyPurpose::Relay);
  for (auto [source, target] : relayed)
    copy(loc, source, target, purpose);
  for (Operation *made = sender->getPrevNode(); made != before;
       made = made->getPrevNode())
    notes.origins.insert_or_assign(made, sender->getName());
}

static void eraseTensorChannels(RewriterBase &rewriter, Operation *op) {
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      Operation *terminator = block.getTerminator();
      terminator->eraseOperands(selectTensors(terminator->getOperands()));
      block.eraseArguments(isTensor);
    }
  }
  op->eraseOperands(selectTensors(op->getOperands()));
  rewriter.eraseOpResults(op, selectTensors(op->getResults()));
}

LogicalResult Drafter::rewriteStructured(Operation *op) {
  SmallVector<Channel> channels = getChannels(op);
  llvm::erase_if(channels, [](const Channel &channel) {
    return !isTensor(channel.targets.front());
  });
  DenseMap<Value, Value> placeholders;
  if (failed(rewriteChannelRegions(op, channels, placeholders)))
    return failure();
  if (channels.empty())
    return success();
  std::optional<SmallVector<Value>> sizes =
      findSizes(op, channels, placeholders);
  if (!sizes)
    return applyInterface(op);

  SmallVector<Value> buffers;
  for (auto [channel, like] : llvm::zip_equal(channels, *sizes)) {
    OpOperand *init = getInit(channel, op);
    Value typed = init ? bufferOf(init->get()) : channel.targets.front();
    Value buffer =
        like ? allocateLike(op->getLoc(), like)
             : memref::AllocOp::create(
                   rewriter, op->getLoc(),
                   cast<MemRefType>(getDenseBufferType(typed.getType())));
    buffers.push_back(buffer);
    for (Value target : channel.targets) {
      if (Value placeholder = placeholders.lookup(target)) {
        rewriter.replaceOp(placeholder.getDefiningOp(), buffer);
      } else {
        bind(target, buffer);
      }
    }
  }
  llvm::MapVector<Operation *, SmallVector<std::pair<Value, Value>>> moves;
  for (auto [channel, buffer] : llvm::zip_equal(channels, buffers))
    for (OpOperand *source : channel.sources)
      if (Value next = bufferOf(source->get()); next != buffer)
        moves[source->getOwner()].emplace_back(next, buffer);
  for (auto &[sender, list] : moves)
    handOver(sender, list);
  eraseTensorChannels(rewriter, op);
  return success();
}
