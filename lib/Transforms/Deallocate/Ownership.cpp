//===- Ownership.cpp - Who has to free a buffer ---------------------------===//

#include "Transforms/Deallocate/Ownership.h"

#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Boundary.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::exg;

using Root = BufferAliases::Root;

static bool isScalar(Type type) {
  return type.isIntOrIndexOrFloat() || isa<ComplexType, VectorType>(type);
}

static bool frees(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto dealloc = dyn_cast<bufferization::DeallocOp>(op))
    return llvm::is_contained(dealloc.getMemrefs(), use.get());
  return hasEffect<MemoryEffects::Free>(op, use.get());
}

static bool stores(OpOperand &use) {
  return isa<affine::AffineStoreOp, memref::StoreOp>(use.getOwner()) &&
         use.getOperandNumber() == 0;
}

/// Whether the owner of `use` frees it, or lets it be used after the op.
bool Ownership::takes(OpOperand &use) const {
  Operation *op = use.getOwner();
  if (auto callee = contracts.find(getCalleeName(op));
      callee != contracts.end())
    return llvm::is_contained(callee->second.isTaken.set_bits(),
                              use.getOperandNumber());
  for (Operation *around = op; around != function;
       around = around->getParentOp())
    if (around->getName().getDialectNamespace() == "async")
      return true;
  return frees(use) || stores(use);
}

/// Prefers an op that frees, since that leaves nothing to explain.
OpOperand *Ownership::findTaker(ArrayRef<Value> values) const {
  OpOperand *taker = nullptr;
  for (Value value : values)
    for (OpOperand &use : value.getUses())
      if (takes(use) && (!taker || frees(use)))
        taker = &use;
  return taker;
}

bool Ownership::isMadeOnHeap(Value root) const {
  auto result = dyn_cast<OpResult>(root);
  if (!result)
    return false;
  Operation *op = result.getOwner();
  if (auto callee = contracts.find(getCalleeName(op));
      callee != contracts.end())
    return callee->second.isNew.test(result.getResultNumber());
  return isa<bufferization::CloneOp, func::CallIndirectOp, memref::AllocOp,
             memref::ReallocOp>(op) &&
         !op->hasAttr(bufferization::BufferizationDialect::kManualDeallocation);
}

/// Returns the aliases of `root`, and then all that unknown ops may have made
/// of them, such as tensors.
static SetVector<Value> findHolders(const Root &root) {
  SetVector<Value> holders(llvm::from_range, root.aliases);
  auto addResults = [&](Operation *op) {
    for (Value result : op->getResults())
      if (!isScalar(result.getType()) &&
          !hasEffect<MemoryEffects::Allocate>(op, result))
        holders.insert(result);
  };
  for (Operation *access : root.accesses)
    if (!isa<CallOpInterface>(access) ||
        llvm::any_of(access->getResults(), isTensor))
      addResults(access);
  for (size_t next = root.aliases.size(); next < holders.size(); ++next)
    llvm::for_each(holders[next].getUsers(), addResults);
  return holders;
}

bool exg::canPassFlags(Region &region) {
  Operation *op = region.getParentOp();
  return hasChannels(op) || isa<func::FuncOp>(op);
}

static bool passesFlags(Operation *terminator) {
  return canPassFlags(*terminator->getParentRegion()) &&
         isa<BranchOpInterface, RegionBranchTerminatorOpInterface,
             func::ReturnOp>(terminator);
}

/// Returns the op of `block` that is or holds `op`, unless that ends the block.
static Operation *findStepBeforeEnd(Block *block, Operation *op) {
  Operation *step = block->findAncestorOpInBlock(*op);
  return step && step->getNextNode() ? step : nullptr;
}

/// Returns the last op of the block of `root` that uses one of its `holders`,
/// or null if the buffer travels.
static Operation *findLastUser(Value root, ArrayRef<Value> holders) {
  Operation *last = root.getDefiningOp();
  for (Value holder : holders) {
    for (Operation *user : holder.getUsers()) {
      Operation *step = findStepBeforeEnd(last->getBlock(), user);
      if (!step)
        return nullptr;
      last = last->isBeforeInBlock(step) ? step : last;
    }
  }
  return last;
}

/// Returns an op at which no claim could follow the travelling `root`, if there
/// is one. It can follow only an alias that has the address of the allocation.
static Operation *findKeeper(const Root &root, ArrayRef<Value> holders) {
  Block *block = root.value.getDefiningOp()->getBlock();
  for (size_t position : llvm::seq(holders.size())) {
    Value holder = holders[position];
    if (auto shifted = holder.getDefiningOp<memref::ViewOp>())
      return shifted;
    bool mayLeave = position < root.aliases.size() &&
                    canPassFlags(*holder.getParentRegion());
    for (Operation *user : holder.getUsers()) {
      bool leaves = !findStepBeforeEnd(holder.getParentBlock(), user) &&
                    !findStepBeforeEnd(block, user);
      if (leaves && !(mayLeave && (user->getNextNode() || passesFlags(user))))
        return user;
    }
  }
  return nullptr;
}

void Ownership::classify(const Root &root) {
  auto holders = findHolders(root).takeVector();
  if (OpOperand *taker = findTaker(holders)) {
    if (!frees(*taker) && !getCalleeName(taker->getOwner()))
      kept.push_back({root.value, taker->getOwner(), stores(*taker)});
  } else if (Operation *last = findLastUser(root.value, holders)) {
    locals.push_back({root.value, last});
  } else if (Operation *keeper =
                 unknownJump ? unknownJump : findKeeper(root, holders)) {
    kept.push_back({root.value, keeper, isa<func::ReturnOp>(keeper)});
  } else {
    starts.insert(root.value);
    travellers.insert_range(root.aliases);
  }
}

Ownership::Ownership(FunctionOpInterface function, const Contracts &contracts)
    : function(function), contracts(contracts),
      aliases(function, nullptr,
              [&](OpResult result) { return isMadeOnHeap(result); }),
      unknownJump(findUnknownJump(function)) {
  for (const Root &root : aliases.getRoots())
    if (isMadeOnHeap(root.value))
      classify(root);
}

bool Ownership::mayHoldTraveller(Value value, Operation *scope) const {
  return llvm::any_of(aliases.getRootsOf(value), [&](unsigned id) {
    Value root = aliases.getRoots()[id].value;
    return starts.contains(root) &&
           scope->isProperAncestor(root.getDefiningOp());
  });
}

bool Ownership::holdsOnlyTravellers(Value value) const {
  return llvm::all_of(aliases.getRootsOf(value), [&](unsigned id) {
    return starts.contains(aliases.getRoots()[id].value);
  });
}

bool Ownership::mayAlias(Value a, Value b) const {
  return llvm::any_of(aliases.getRootsOf(a), [&](unsigned id) {
    return llvm::is_contained(aliases.getRootsOf(b), id);
  });
}

/// Returns the contract of a function that does nothing.
static Contract getEmptyContract(FunctionOpInterface function) {
  return {llvm::BitVector(function.getNumResults()),
          llvm::BitVector(function.getNumArguments())};
}

Contract Ownership::getContract() const {
  FunctionOpInterface own = function;
  Contract contract = getEmptyContract(own);
  for (auto exit : own.getFunctionBody().getOps<func::ReturnOp>())
    for (OpOperand &result : exit->getOpOperands())
      if (mayHoldTraveller(result.get(), own))
        contract.isNew.set(result.getOperandNumber());
  for (BlockArgument argument : own.getArguments())
    for (unsigned id : aliases.getRootsOf(argument))
      if (findTaker(aliases.getRoots()[id].aliases))
        contract.isTaken.set(argument.getArgNumber());
  return contract;
}

Contracts exg::inferContracts(const FunctionOrder &order) {
  // An indirect call cannot tell its callee, so all of those return new
  // buffers.
  DenseSet<StringAttr> addressed;
  for (FunctionOpInterface function : order.calleesFirst)
    function.walk([&](func::ConstantOp op) {
      addressed.insert(op.getValueAttr().getAttr());
    });

  Contracts contracts;
  for (FunctionOpInterface function : order.calleesFirst) {
    Contract &contract = contracts[function.getNameAttr()] =
        getEmptyContract(function);
    for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
      contract.isNew[position] =
          (function.isExternal() ||
           addressed.contains(function.getNameAttr())) &&
          isa<BaseMemRefType>(type) &&
          !function.getResultAttr(position, kResultInArgumentAttrName);
  }
  // Contracts only grow, so recursion settles.
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    for (FunctionOpInterface function : order.calleesFirst) {
      if (function.isExternal())
        continue;
      Contract found = Ownership(function, contracts).getContract();
      Contract &known = contracts[function.getNameAttr()];
      found.isNew |= known.isNew;
      found.isTaken |= known.isTaken;
      hasGrown |= !order.recursive.empty() && !(found == known);
      known = std::move(found);
    }
  }
  return contracts;
}
