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
// The argument of a block that others jump to is a channel too. Some channels
// get no buffer of their own; see DraftPassing.cpp.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/ChannelShapes.h"
#include "Transforms/Bufferize/Drafter.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the dense type of a channel whose first source has a buffer by now.
/// Of the arms of a branch, any may name a memory space.
BaseMemRefType Drafter::chooseType(const Channel &channel) {
  ArrayRef<OpOperand *> sources = channel.sources;
  if (isa<BlockArgument>(channel.targets.front()))
    sources = sources.take_front();
  BaseMemRefType type =
      getDefaultBufferType(channel.targets.front().getType(), context.options);
  for (OpOperand *source : sources)
    if (auto given = getDenseBufferType(bufferOf(source->get()).getType());
        given.getMemorySpace())
      return given;
  return type;
}

/// It is not yet known whether the channels of `op` can have fixed buffers, so
/// the arguments of its blocks get placeholders.
LogicalResult Drafter::rewriteChannelBlocks(Operation *op,
                                            ArrayRef<Channel> channels) {
  DenseMap<Value, const Channel *> channelOf;
  for (const Channel &channel : channels)
    for (Value target : channel.targets)
      channelOf[target] = &channel;
  OpBuilder::InsertionGuard guard(rewriter);
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      rewriter.setInsertionPointToStart(&block);
      for (Value argument :
           llvm::make_filter_range(block.getArguments(), isTensor))
        rebind(argument, [&] {
          Type type = chooseType(*channelOf.at(argument));
          return placeholders[argument] = bufferization::ToBufferOp::create(
                     rewriter, argument.getLoc(), type, argument);
        });
      if (failed(rewriteBlock(block)))
        return failure();
      if (!isa<RegionBranchTerminatorOpInterface, cf::BranchOp>(block.back()))
        keepTensors(&block.back());
    }
  }
  return success();
}

void Drafter::replacePlaceholder(Value argument, Value buffer) {
  rewriter.replaceOp(placeholders.at(argument).getDefiningOp(), buffer);
  placeholders.erase(argument);
}

static CopyPurpose getPurpose(Operation *sender) {
  if (!sender->hasTrait<OpTrait::IsTerminator>())
    return CopyPurpose::LoopEntry;
  if (sender->hasSuccessors())
    return CopyPurpose::Jump;
  return hasCarries(sender->getParentOp()) ? CopyPurpose::BackEdge
                                           : CopyPurpose::Branch;
}

void Drafter::handOver(Operation *sender,
                       ArrayRef<std::pair<Value, Value>> moves) {
  rewriter.setInsertionPoint(sender);
  Location loc = sender->getLoc();
  CopyPurpose purpose = getPurpose(sender);
  Operation *before = sender->getPrevNode();
  SmallVector<std::pair<Value, Value>> relayed(moves);
  llvm::erase_if(relayed,
                 [&](auto move) { return undefined.contains(move.first); });
  if (purpose != CopyPurpose::LoopEntry && relayed.size() > 1)
    for (auto &move : relayed)
      move.first = clone(loc, move.first, CopyPurpose::Relay);
  for (auto [source, target] : relayed)
    copy(loc, source, target, purpose);
  for (Operation *made = sender->getPrevNode(); made != before;
       made = made->getPrevNode())
    notes.origins.insert_or_assign(made, sender->getName());
}

/// Erases the tensors that `op` and its blocks take, and that those pass on.
static void eraseTensorChannels(Operation *op) {
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      Operation *terminator = block.getTerminator();
      if (isa<RegionBranchTerminatorOpInterface, cf::BranchOp>(terminator))
        terminator->eraseOperands(selectTensors(terminator->getOperands()));
      block.eraseArguments(isTensor);
    }
  }
  if (op->getNumOperands() != 0)
    op->eraseOperands(selectTensors(op->getOperands()));
}

Value Drafter::giveBuffer(Location loc, const Channel &channel,
                          ArrayRef<Extent> shape) {
  BaseMemRefType type = chooseType(channel);
  return allocate(loc, type, buildOpenSizes(rewriter, loc, type, shape));
}

void Drafter::bindTargets(const Channel &channel, Value buffer) {
  for (Value target : channel.targets) {
    if (isa<BlockArgument>(target))
      replacePlaceholder(target, buffer);
    else
      bind(target, buffer);
  }
}

/// Turns the sources of `channels` into copies to their `buffers`, and returns
/// `op` without those channels.
Operation *Drafter::replaceByCopies(Operation *op,
                                    ArrayRef<const Channel *> channels,
                                    ArrayRef<Value> buffers) {
  llvm::MapVector<Operation *, SmallVector<std::pair<Value, Value>>> moves;
  llvm::BitVector dropped(op->getNumResults());
  for (auto [channel, buffer] : llvm::zip_equal(channels, buffers)) {
    for (OpOperand *source : channel->sources)
      if (Value next = bufferOf(source->get()); next != buffer)
        moves[source->getOwner()].emplace_back(next, buffer);
    if (auto result = dyn_cast<OpResult>(channel->targets.back()))
      dropped.set(result.getResultNumber());
  }
  for (auto &[sender, list] : moves)
    handOver(sender, list);
  eraseTensorChannels(op);
  return rewriter.eraseOpResults(op, dropped);
}

LogicalResult Drafter::rewriteStructured(Operation *op) {
  SmallVector<Channel> channels = getChannels(op);
  llvm::erase_if(channels, [](const Channel &channel) {
    return !isTensor(channel.targets.front());
  });
  if (failed(rewriteChannelBlocks(op, channels)))
    return failure();
  if (channels.empty())
    return success();

  auto shapes =
      findChannelShapes(op, channels, placeholders,
                        [&](Value tensor) { return bufferOf(tensor); });
  SmallVector<const Channel *> fixed, passing;
  SmallVector<Value> buffers;
  for (auto [channel, shape] : llvm::zip_equal(channels, shapes)) {
    if (!shape && hasCarries(op) && !context.options.allowReturnAllocsFromLoops)
      return op->emitOpError()
             << "carries a " << channel.targets.front().getType()
             << " whose sizes may change, so each trip would allocate";
    bool passes = !shape || (isBranch(op) && passesOnlyInputs(channel));
    (passes ? passing : fixed).push_back(&channel);
    if (!passes)
      buffers.push_back(giveBuffer(op->getLoc(), channel, *shape));
  }
  for (auto [channel, buffer] : llvm::zip_equal(fixed, buffers))
    bindTargets(*channel, buffer);
  FailureOr<SmallVector<Arrival>> arrivals = passBuffers(op, passing, buffers);
  if (failed(arrivals))
    return failure();

  op = replaceByCopies(op, fixed, buffers);
  for (auto [result, arrival] : llvm::zip_equal(
           llvm::filter_to_vector(op->getResults(), isTensor), *arrivals))
    receive(result, arrival);
  return success();
}
