//===- Release.cpp - Freeing the buffers that travel ----------------------===//

#include "Transforms/Deallocate/Release.h"

#include "Analysis/Structure.h"
#include "Transforms/Blocks.h"
#include "Transforms/Bufferize/Allocate.h"
#include "Transforms/Bufferize/Copies.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ChannelBuilder.h"
#include "mlir/Analysis/Liveness.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::exg;

void exg::buildDealloc(OpBuilder &builder, Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (type && type.isStrided() && !isDense(type))
    buffer = memref::ExtractStridedMetadataOp::create(builder, buffer.getLoc(),
                                                      buffer)
                 .getBaseBuffer();
  memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
}

namespace {
struct Claim {
  Value buffer, flag;
};
using Claims = SmallVector<Claim>;

/// The flags that go through one branch or loop.
struct Passage {
  Passage(Operation *op, ArrayRef<Channel> channels, Value initialFlag);

  /// By channel.
  SmallVector<SmallVector<Value>> targets;
  /// What each terminator passes into each channel, or null. Operands would not
  /// do, as they move when their op gets flags.
  DenseMap<Operation *, SmallVector<Value>> heirs;
  ChannelBuilder builder;
  /// These stand for the flags after the op, until it is rebuilt.
  SmallVector<Value> placeholders;
};

class Releaser {
public:
  Releaser(FunctionOpInterface function, const Ownership &ownership,
           const Contract &contract)
      : function(function), ownership(ownership), contract(contract),
        liveness(function), rewriter(function.getContext()) {}

  LogicalResult run();

private:
  void visitRegion(Region &region, Passage *passage);
  void visitOp(Operation *op, Claims &claims);
  void visitClosedBlock(Block &block);
  Claims enterJoin(Block &block);
  void leaveRegion(Block &block, const Claims &claims, Passage *passage);
  void leaveFunction(func::ReturnOp exit, const Claims &claims);
  void jump(Block &block, const Claims &claims);
  ArrayRef<Value> getClaimed(Block &join);

  SmallVector<Value> passOn(const Claims &claims, ArrayRef<Value> heirs);
  Value buildIsSame(Value a, Value b);
  Value buildNot(Value flag);
  Value buildOwnedCopy(Value buffer, Value flag);

  FunctionOpInterface function;
  const Ownership &ownership;
  const Contract &contract;
  mlir::Liveness liveness;
  IRRewriter rewriter;
  Value yes, no;
  bool hasFailed = false;

  /// Inner ones first. Their ops are rebuilt last, which voids the analyses.
  SmallVector<std::unique_ptr<Passage>> passages;
  /// The values for which a join gets flags.
  DenseMap<Block *, SmallVector<Value>> claimed;
};
} // namespace

Passage::Passage(Operation *op, ArrayRef<Channel> channels, Value initialFlag)
    : builder(op, SmallVector<Value>(channels.size(), initialFlag)) {
  for (auto [position, channel] : llvm::enumerate(channels)) {
    targets.emplace_back(ArrayRef(channel.targets));
    for (OpOperand *source : llvm::reverse(channel.sources))
      heirs.try_emplace(source->getOwner(), channels.size())
          .first->second[position] = source->get();
  }
}

//===----------------------------------------------------------------------===//
// Passing claims on
//===----------------------------------------------------------------------===//

Value Releaser::buildNot(Value flag) {
  if (flag == yes || flag == no)
    return flag == yes ? no : yes;
  return arith::XOrIOp::create(rewriter, flag.getLoc(), flag, yes);
}

Value Releaser::buildIsSame(Value a, Value b) {
  if (!ownership.mayAlias(a, b))
    return no;
  if (memref::skipViewLikeOps(cast<MemrefValue>(a)) ==
      memref::skipViewLikeOps(cast<MemrefValue>(b)))
    return yes;
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(
        rewriter, buffer.getLoc(), buffer);
  };
  Value address = getAddress(a);
  return arith::CmpIOp::create(rewriter, a.getLoc(), arith::CmpIPredicate::eq,
                               address, getAddress(b));
}

/// Returns the flags of `heirs`, and frees what none of them refers to.
SmallVector<Value> Releaser::passOn(const Claims &claims,
                                    ArrayRef<Value> heirs) {
  SmallVector<Value> flags(heirs.size(), no);
  for (auto [buffer, flag] : claims) {
    Location loc = buffer.getLoc();
    auto both = [&](Value a, Value b) -> Value {
      if (a == no || b == no)
        return no;
      return a == yes   ? b
             : b == yes ? a
                        : arith::AndIOp::create(rewriter, loc, a, b);
    };
    Value isLeft = flag;
    for (auto [heir, inherits] : llvm::zip_equal(heirs, flags)) {
      if (!heir || isLeft == no)
        continue;
      Value isSame = buildIsSame(buffer, heir);
      if (Value gets = both(isLeft, isSame); gets != no)
        inherits = inherits == no || gets == yes
                       ? gets
                       : arith::OrIOp::create(rewriter, loc, inherits, gets);
      isLeft = both(isLeft, buildNot(isSame));
    }
    if (isLeft == no)
      continue;
    OpBuilder::InsertionGuard guard(rewriter);
    if (isLeft != yes)
      rewriter.setInsertionPointToStart(
          scf::IfOp::create(rewriter, loc, isLeft).thenBlock());
    buildDealloc(rewriter, buffer);
  }
  return flags;
}

//===----------------------------------------------------------------------===//
// The ends of blocks
//===----------------------------------------------------------------------===//

/// Returns `buffer` if `flag` is set, and else a copy.
Value Releaser::buildOwnedCopy(Value buffer, Value flag) {
  Location loc = buffer.getLoc();
  auto type = cast<BaseMemRefType>(buffer.getType());
  if (!canAllocate(type)) {
    emitError(loc) << "a result of type " << type
                   << " may need a copy, but no allocation has that layout";
    hasFailed = true;
    return buffer;
  }
  auto buildNew = [&] {
    Value copy = buildAllocLike(rewriter, loc, buffer, type, /*alignment=*/0);
    buildCopy(rewriter, loc, buffer, copy,
              "a caller will free this result, and it may not be new");
    return copy;
  };
  if (flag == no)
    return buildNew();
  auto branch =
      scf::IfOp::create(rewriter, loc, type, flag, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(rewriter, loc, buffer);
  rewriter.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(rewriter, loc, buildNew());
  return branch.getResult(0);
}

void Releaser::leaveFunction(func::ReturnOp exit, const Claims &claims) {
  SmallVector<Value> heirs(exit.getNumOperands());
  for (unsigned position : contract.isNew.set_bits())
    heirs[position] = exit.getOperand(position);
  SmallVector<Value> flags = passOn(claims, heirs);
  for (unsigned position : contract.isNew.set_bits()) {
    Value result = heirs[position];
    bool isShared =
        llvm::any_of(ArrayRef(heirs).take_front(position), [&](Value earlier) {
          return earlier && ownership.mayAlias(earlier, result);
        });
    if (flags[position] != yes &&
        (isShared || !ownership.holdsOnlyTravellers(result)))
      exit.setOperand(position, buildOwnedCopy(result, flags[position]));
  }
}

void Releaser::leaveRegion(Block &block, const Claims &claims,
                           Passage *passage) {
  Operation *exit = &block.back();
  if (auto last = dyn_cast<func::ReturnOp>(exit))
    return leaveFunction(last, claims);
  if (!passage) {
    passOn(claims, {});
    return;
  }
  SmallVector<Value> heirs = passage->heirs.lookup(exit);
  heirs.resize(passage->targets.size());
  passage->builder.leave(block, passOn(claims, heirs));
}

/// Returns the arguments of `join`, and the values that are live there, to
/// which a claim may have to go.
ArrayRef<Value> Releaser::getClaimed(Block &join) {
  auto [entry, isNew] = claimed.try_emplace(&join);
  if (!isNew)
    return entry->second;
  for (Value value : ownership.getTravellers()) {
    Block *home = value.getParentBlock();
    bool isThere = home == &join
                       ? isa<BlockArgument>(value)
                       : home->getParent() == join.getParent() &&
                             !home->isEntryBlock() &&
                             liveness.getLiveness(&join)->isLiveIn(value);
    if (isThere)
      entry->second.push_back(value);
  }
  return entry->second;
}

Claims Releaser::enterJoin(Block &block) {
  Claims claims;
  for (Value value : getClaimed(block))
    claims.push_back({value, block.addArgument(no.getType(), value.getLoc())});
  return claims;
}

void Releaser::jump(Block &block, const Claims &claims) {
  Operation *op = &block.back();
  Block *join = op->getSuccessor(0);
  auto heirs = llvm::map_to_vector(getClaimed(*join), [&](Value value) {
    return value.getParentBlock() == join
               ? op->getOperand(cast<BlockArgument>(value).getArgNumber())
               : value;
  });
  op->insertOperands(op->getNumOperands(), passOn(claims, heirs));
}

//===----------------------------------------------------------------------===//
// Traversal
//===----------------------------------------------------------------------===//

void Releaser::visitOp(Operation *op, Claims &claims) {
  for (Value result : op->getResults())
    if (ownership.startsToTravel(result))
      claims.push_back({result, yes});
  if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    return;

  SmallVector<Channel> channels =
      hasChannels(op) ? getChannels(op) : SmallVector<Channel>();
  // Jumps get their flags in another way.
  llvm::erase_if(channels, [&](const Channel &channel) {
    Value target = channel.targets.back();
    return !ownership.mayHoldTraveller(target, op) ||
           (isa<BlockArgument>(target) && !isStructured(op));
  });
  std::unique_ptr<Passage> passage;
  if (!channels.empty())
    passage = std::make_unique<Passage>(op, channels, no);
  for (Region &region : op->getRegions())
    if (!region.empty())
      visitRegion(region, passage.get());
  if (!passage)
    return;

  rewriter.setInsertionPointAfter(op);
  for (const Channel &channel : channels) {
    Value flag = UnrealizedConversionCastOp::create(rewriter, op->getLoc(),
                                                    no.getType(), ValueRange())
                     .getResult(0);
    passage->placeholders.push_back(flag);
    if (isa<OpResult>(channel.targets.back()))
      claims.push_back({channel.targets.back(), flag});
  }
  passages.push_back(std::move(passage));
}

/// Nothing travels out of such a block, but some may travel into it from
/// within.
void Releaser::visitClosedBlock(Block &block) {
  Claims claims;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    visitOp(op, claims);
  if (claims.empty())
    return;
  rewriter.setInsertionPoint(&block.back());
  passOn(claims, {});
}

void Releaser::visitRegion(Region &region, Passage *passage) {
  if (!canPassFlags(region)) {
    for (Block &block : region)
      visitClosedBlock(block);
    return;
  }
  Claims lasting;
  DenseMap<Block *, Claims> handedDown;
  for (Block &block : region) {
    Claims claims;
    if (isJoin(block))
      claims = enterJoin(block);
    else if (!block.isEntryBlock())
      claims = handedDown.lookup(block.getSinglePredecessor());
    else if (passage)
      for (auto [targets, flag] :
           llvm::zip_equal(passage->targets, passage->builder.enter(block)))
        for (Value target : targets)
          if (target.getParentBlock() == &block)
            claims.push_back({target, flag});

    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
      visitOp(op, claims);

    if (block.isEntryBlock())
      lasting = std::exchange(claims, {});

    rewriter.setInsertionPoint(&block.back());
    if (block.hasNoSuccessors()) {
      llvm::append_range(claims, lasting);
      leaveRegion(block, claims, passage);
    } else if (isJoin(*block.getSuccessor(0))) {
      jump(block, claims);
    } else {
      handedDown[&block] = std::move(claims);
    }
  }
}

LogicalResult Releaser::run() {
  rewriter.setInsertionPointToStart(&function.front());
  yes = arith::ConstantIntOp::create(rewriter, function.getLoc(), 1, 1);
  no = arith::ConstantIntOp::create(rewriter, function.getLoc(), 0, 1);
  visitRegion(function.getFunctionBody(), nullptr);
  for (std::unique_ptr<Passage> &passage : passages)
    for (auto [placeholder, flag] : llvm::zip_equal(
             passage->placeholders, passage->builder.finish(rewriter)))
      rewriter.replaceOp(placeholder.getDefiningOp(), flag);
  for (Value constant : {yes, no})
    if (constant.use_empty())
      constant.getDefiningOp()->erase();
  return failure(hasFailed);
}

LogicalResult exg::releaseTravellers(FunctionOpInterface function,
                                     const Ownership &ownership,
                                     const Contract &contract) {
  return Releaser(function, ownership, contract).run();
}
