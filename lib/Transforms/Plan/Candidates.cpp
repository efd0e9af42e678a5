//===- Candidates.cpp - Which allocations can be planned ------------------===//
//
// An allocation can have a slot if its size has a bound or is known on entry,
// all its uses are seen and end with the call, and the instances that exist at
// once can be counted. Functions are seen callees first, so that a call is
// known to use, return or keep each operand. A refusal spreads to the buffers
// that share a deallocation with the refused one.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Plan/Candidates.h"

#include "Analysis/Bounds.h"
#include "Analysis/Structure.h"
#include "IR/Locations.h"
#include "IR/Sizes.h"
#include "Transforms/Plan/EntrySizes.h"
#include "Transforms/Plan/Normalize.h"
#include "Transforms/Plan/Rotating.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace mlir::exg;

using Root = BufferAliases::Root;
using Fate = BufferAliases::Fate;
using Obstacle = std::optional<std::string>;

static std::string describe(Operation *op) {
  return describeOp(op->getName(), op->getLoc());
}

static Obstacle checkType(memref::AllocOp alloc, bool hasOneArena,
                          bool hasStaticArena) {
  MemRefType type = alloc.getType();
  if (!isStorableElement(type.getElementType()))
    return "the size of its elements is not known";
  if (type.hasStaticShape() && !hasByteSize(type))
    return "it is larger than an arena can be";
  if (!findMostBytes(alloc) && (hasStaticArena || !EntrySize::find(alloc)))
    return std::string("no bound on its size can be proved") +
           (hasStaticArena ? "" : ", nor is it known on entry") +
           "; clamp each size, as with arith.minui";
  if (!type.getLayout().isIdentity() ||
      alloc.getAlignment().value_or(1) > kStorageAlignment)
    return "it asks for a layout of its own, or an alignment above 64";
  if (type.getMemorySpace() && hasOneArena)
    return "the frame of a subgraph lies in the default memory space";
  return std::nullopt;
}

/// Whether the regions of `op` run one at a time, and are done when it is.
static bool isSequential(Operation *op) {
  return isStructured(op) ||
         isa<affine::AffineForOp, affine::AffineIfOp, memref::AllocaScopeOp,
             scf::ExecuteRegionOp>(op);
}

bool exg::runsOneAtATime(Operation *op) {
  do
    op = op->getParentOp();
  while (isSequential(op));
  return isa<FunctionOpInterface>(op);
}

static Obstacle checkPlace(const Root &root, Operation *function) {
  Operation *alloc = root.value.getDefiningOp();
  for (Operation *op = alloc->getParentOp(); op != function;
       op = op->getParentOp())
    if (!isSequential(op) && !isParallelLoop(op))
      return "it lies in " + describe(op) +
             ", whose regions may run at any time";
  if (!countCopies(alloc))
    return "each iteration of a parallel loop needs one, and they may be too "
           "many";
  for (Operation *access : root.accesses)
    for (Operation *op = access; op != function; op = op->getParentOp())
      if (op->getName().getDialectNamespace() == "async")
        return describe(op) + " may use it at any time";
  return std::nullopt;
}

static Obstacle checkLifetime(const Root &root, Operation *function,
                              DominanceInfo &dominance) {
  if (root.escape)
    return root.escape->hasTrait<OpTrait::ReturnLike>() &&
                   root.escape->getParentOp() == function
               ? "it is returned"
               : describe(root.escape) + " may keep or free it";
  size_t numCarriers = findCarriers(root, dominance).size();
  if (numCarriers != 0 && isa<GraphOp>(function))
    return "it outlives an iteration of its loop in a graph";
  if (numCarriers > kMaxCarriers)
    return "more than " + std::to_string(kMaxCarriers) +
           " carries of its loops may refer to it";
  return std::nullopt;
}

BufferAliases CandidateFinder::findAliases(FunctionOpInterface function) const {
  return BufferAliases(function, [&](OpOperand &operand) {
    auto callee = fates.find(getCalleeName(operand.getOwner()));
    if (callee == fates.end())
      return Fate::Kept;
    bool isFrame = operand.getOperandNumber() >= callee->second.size();
    return isFrame ? Fate::Used : callee->second[operand.getOperandNumber()];
  });
}

static Fate getFate(const Root &argument) {
  if (!argument.deallocations.empty())
    return Fate::Kept;
  if (!argument.escape)
    return Fate::Used;
  return isa<ReturnOp, func::ReturnOp>(argument.escape) ? Fate::Returned
                                                        : Fate::Kept;
}

/// Upstream frees a buffer that may be an argument only if a flag says that it
/// is not.
static bool isConditional(Operation *dealloc) {
  Block *block = dealloc->getBlock();
  return llvm::hasSingleElement(block->without_terminator()) &&
         (isa<scf::IfOp>(block->getParentOp()) ||
          block->getSinglePredecessor());
}

/// A deallocation must stay if it may free something from the heap, and then so
/// must all that it may free.
static void propagateRefusals(const BufferAliases &aliases,
                              MutableArrayRef<Obstacle> obstacles) {
  ArrayRef<Root> roots = aliases.getRoots();
  auto pending =
      llvm::filter_to_vector(llvm::seq(roots.size()), [&](size_t id) {
        Operation *op = roots[id].value.getDefiningOp();
        bool mayBeOwned =
            op ? !isa<memref::AllocaOp, memref::GetGlobalOp>(op)
               : !llvm::all_of(roots[id].deallocations, isConditional);
        return obstacles[id] && mayBeOwned;
      });
  while (!pending.empty()) {
    for (Operation *dealloc : roots[pending.pop_back_val()].deallocations) {
      for (unsigned id : aliases.getRootsOf(dealloc->getOperand(0))) {
        if (obstacles[id])
          continue;
        obstacles[id] =
            describe(dealloc) + " frees either it or a buffer that stays there";
        pending.push_back(id);
      }
    }
  }
}

Candidates CandidateFinder::find(FunctionOpInterface function, bool hasOneArena,
                                 bool hasStaticArena) {
  SmallVector<Fate> ownFates(function.getNumArguments(), Fate::Returned);
  BufferAliases aliases = findAliases(function);
  DominanceInfo dominance;
  SmallVector<Obstacle> obstacles;
  for (const Root &root : aliases.getRoots()) {
    auto alloc = root.value.getDefiningOp<memref::AllocOp>();
    Obstacle &obstacle = obstacles.emplace_back(
        alloc ? checkType(alloc, hasOneArena, hasStaticArena) : "");
    if (!obstacle)
      obstacle = checkLifetime(root, function, dominance);
    if (!obstacle)
      obstacle = checkPlace(root, function);
    if (auto argument = dyn_cast<BlockArgument>(root.value);
        argument && argument.getOwner() == &function.front())
      ownFates[argument.getArgNumber()] = getFate(root);
  }
  fates[function.getNameAttr()] = std::move(ownFates);
  propagateRefusals(aliases, obstacles);

  Candidates candidates;
  for (auto [root, obstacle] : llvm::zip_equal(aliases.getRoots(), obstacles)) {
    auto alloc = root.value.getDefiningOp<memref::AllocOp>();
    if (alloc && obstacle) {
      candidates.refused.emplace_back(alloc, *obstacle);
    } else if (alloc) {
      candidates.allocations.push_back(alloc);
      candidates.carriers[alloc] = findCarriers(root, dominance);
      candidates.deallocations.insert_range(root.deallocations);
    }
  }
  function.walk([&](memref::AllocOp alloc) {
    if (aliases.getRootsOf(alloc).empty())
      candidates.refused.emplace_back(
          alloc, "it lies in a region that is isolated from the arena");
  });
  return candidates;
}

Candidates exg::findOutsiders(ModuleOp module) {
  Candidates candidates;
  for (Operation &op : *module.getBody())
    if (!isa<GraphOp, func::FuncOp>(op))
      op.walk([&](memref::AllocOp alloc) {
        candidates.refused.emplace_back(
            alloc, "it lies in " + describe(&op) +
                       ", not in a function of this module");
      });
  return candidates;
}
