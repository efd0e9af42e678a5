//===- Grouping.cpp - Deciding which ops share a kernel -------------------===//
//
// One backward walk. When it reaches an op, all readers have been placed, so it
// is known which groups demand the op's elements, at which indices, and whether
// anything needs them in memory.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Fuse/Grouping.h"

#include "Analysis/Estimates.h"
#include "Analysis/Fingerprint.h"
#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "IR/Collectives.h"
#include "IR/Sizes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

/// Bounds the size of a loop body, and the depth to which its emitter recurses.
static constexpr size_t kMaxOpsInKernel = 128;

namespace {
struct Group {
  /// Consumers first, so the root is in front.
  SmallVector<Operation *> ops;
  /// The loops of the root's result, then those of the reduction, if any.
  SmallVector<int64_t> extents;
  /// The tensors that a member must find in memory.
  llvm::SmallDenseSet<Value> addressed;
  unsigned numParallelDims = 0;
  bool hasReduction = false;
  /// The tensor that the root changes in place, so that no member may read it.
  Value updated;
  /// The reduction whose results a member narrows.
  Operation *narrowed = nullptr;
};

/// For each group that reads a tensor, the distinct accesses.
using Demands = llvm::SmallMapVector<unsigned, SmallVector<AffineMap, 1>, 1>;

class Grouper {
public:
  void place(Operation *op);
  SmallVector<FusionGroup> takeGroups();

private:
  bool joinReaders(Operation *op);
  bool canJoin(Operation *op, const Group &group, AffineMap access) const;
  void join(Operation *op, unsigned id, ArrayRef<AffineMap> accesses);
  void startGroup(Operation *root);
  void startCollective(Operation *root);
  void needInMemory(ValueRange values) { stored.insert_range(values); }

  SmallVector<Group> groups;
  DenseMap<Value, Demands> demands;
  /// The tensors that something reads other than element by element.
  DenseSet<Value> stored;
};
} // namespace

/// Like a loop, an open dimension counts at its typical extent.
static SmallVector<int64_t> getTrips(Value tensor) {
  return llvm::map_to_vector(findShape(tensor), [](const Extent &extent) {
    return estimateTrips(extent);
  });
}

static int64_t countElements(Value value) {
  return isa<ShapedType>(value.getType()) ? llvm::product_of(getTrips(value))
                                          : 1;
}

/// Whether `op` only fills or broadcasts, so that repeating it is free.
static bool isBroadcast(Operation *op) {
  OpOperand *input = getForwardedInput(op);
  return getFillValue(op->getResult(0)) ||
         (input &&
          countElements(input->get()) < countElements(op->getResult(0)));
}

static bool isCheapStep(Operation &step) {
  return isa<linalg::IndexOp, linalg::YieldOp>(step) ||
         (isa<arith::ArithDialect>(step.getDialect()) &&
          !isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::DivFOp,
               arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
               arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(step));
}

/// Whether `op` makes a *mask*: a tensor that a few cheap steps compute from
/// indices and much smaller tensors. Stored, that of an attention would grow
/// with the square of the length.
static bool isMask(Operation *op) {
  constexpr size_t kMaxSteps = 32;
  constexpr int64_t kMinGrowth = 16;
  size_t steps = 0;
  for (SmallVector<Operation *> pending{op}; !pending.empty();) {
    Operation *part = pending.pop_back_val();
    if (isElementwise(part)) {
      Block &body = part->getRegion(0).front();
      steps += body.getOperations().size();
      if (steps > kMaxSteps || !llvm::all_of(body, isCheapStep))
        return false;
    } else if (!part || !isLinearView(part)) {
      return false;
    }
    for (OpOperand &operand : part->getOpOperands())
      if (readsElements(operand) &&
          countElements(operand.get()) >
              countElements(op->getResult(0)) / kMinGrowth)
        pending.push_back(operand.get().getDefiningOp());
  }
  return true;
}

/// Returns the reduction whose results `op` makes narrower, if there is one.
static Operation *findNarrowedReduction(Operation *op) {
  if (!isElementwise(op))
    return nullptr;
  int64_t bytes = getElementBytes(getElementTypeOrSelf(op->getResult(0)));
  constexpr size_t kMaxSteps = 8;
  size_t steps = 0;
  for (SmallVector<Value> pending(op->getOperands()); !pending.empty();) {
    Value tensor = pending.pop_back_val();
    Operation *producer = tensor.getDefiningOp();
    if (!producer || !isa<TensorType>(tensor.getType()) ||
        !tensor.hasOneUse() ||
        getElementBytes(getElementTypeOrSelf(tensor)) <= bytes ||
        countElements(tensor) != countElements(op->getResult(0)))
      continue;
    if (std::optional<LoopNest> nest = LoopNest::get(producer);
        nest && nest->isReduction())
      return producer;
    if ((isElementwise(producer) || isLinearView(producer)) &&
        ++steps <= kMaxSteps)
      llvm::append_range(pending, producer->getOperands());
  }
  return nullptr;
}

static bool needsKernel(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return isUniformPad(op) || isCollective(op) ||
         (generic && generic.hasPureTensorSemantics());
}

bool Grouper::canJoin(Operation *op, const Group &group,
                      AffineMap access) const {
  // Divisions would pile up if composed.
  if (group.ops.size() >= kMaxOpsInKernel || !isLinear(access) ||
      group.addressed.contains(op->getResult(0)) ||
      (group.updated && llvm::any_of(getOuterUses(op), [&](OpOperand *use) {
         return use->get() == group.updated;
       })))
    return false;
  if (isLinearView(op) || isBroadcast(op) ||
      (isUniformPad(op) && getPaddingRowRank(op) != 0))
    return true;

  // Outside the reduction, a mask costs about as much as its load would.
  if (access.getNumDims() == group.numParallelDims && isMask(op))
    return true;

  // Otherwise no element may be computed more often than it was.
  uint64_t evaluations = 1;
  for (int64_t extent : ArrayRef(group.extents).take_front(access.getNumDims()))
    evaluations = llvm::SaturatingMultiply<uint64_t>(evaluations, extent);
  uint64_t elements = countElements(op->getResult(0));
  if (evaluations > elements)
    return false;
  if (isUniformPad(op))
    return true;
  if (op->getBlock() != group.ops.front()->getBlock())
    return false;
  // If the reduction must stay outside, it had better store the narrow tensor.
  if (Operation *narrowed = findNarrowedReduction(op);
      narrowed &&
      (group.hasReduction || (group.narrowed && group.narrowed != narrowed)))
    return false;
  return isElementwise(op) || (!group.hasReduction && selectsDims(access) &&
                               evaluations == elements);
}

void Grouper::join(Operation *op, unsigned id, ArrayRef<AffineMap> accesses) {
  Group &group = groups[id];
  group.ops.push_back(op);
  if (!group.narrowed)
    group.narrowed = findNarrowedReduction(op);
  if (std::optional<LoopNest> nest = LoopNest::get(op)) {
    group.hasReduction |= nest->isReduction();
    for (unsigned loop : nest->getReductionLoops())
      group.extents.push_back(nest->getExtents()[loop]);
  }
  // A pad guards its loads, and a body may extract any element.
  auto address = [&](OpOperand *use) {
    needInMemory(use->get());
    group.addressed.insert(use->get());
  };
  if (isUniformPad(op))
    return address(&op->getOpOperand(0));
  visitUsedValuesDefinedAbove(op->getRegions(), address);

  for (OpOperand &operand : op->getOpOperands()) {
    if (!readsElements(operand))
      continue;
    SmallVector<AffineMap, 1> &known = demands[operand.get()][id];
    for (AffineMap access : accesses)
      if (AffineMap next = getAccess(operand, access);
          !llvm::is_contained(known, next))
        known.push_back(next);
  }
}

/// Its operands are computed as the results of a kernel are, but by no
/// reduction.
void Grouper::startCollective(Operation *root) {
  Group &group = groups.emplace_back();
  SmallVector<Value> tensors = getCollectedTensors(root);
  auto type = cast<ShapedType>(tensors.front().getType());
  group.ops.push_back(root);
  group.extents = getTrips(tensors.front());
  group.numParallelDims = type.getRank();
  group.hasReduction = true;
  for (Value tensor : tensors)
    demands[tensor][groups.size() - 1] = {getIdentityAccess(type)};
  if (auto put = dyn_cast<PutOp>(root)) {
    group.updated = put.getDest();
    group.addressed.insert(group.updated);
    needInMemory(group.updated);
  }
}

void Grouper::startGroup(Operation *root) {
  Group &group = groups.emplace_back();
  if (isUniformPad(root) || LoopNest::get(root)) {
    auto type = cast<ShapedType>(root->getResult(0).getType());
    group.extents = getTrips(root->getResult(0));
    group.numParallelDims = type.getRank();
    return join(root, groups.size() - 1, getIdentityAccess(type));
  }
  group.ops.push_back(root);
  root->walk([&](Operation *op) { needInMemory(op->getOperands()); });
}

/// Adds `op` to groups that read it. Returns whether that serves all readers.
bool Grouper::joinReaders(Operation *op) {
  bool isFusible = isLinearView(op) || isUniformPad(op) || LoopNest::get(op);
  auto pad = dyn_cast<tensor::PadOp>(op);
  if (!isFusible || op->getNumResults() != 1 || (pad && pad.getNofold()))
    return false;
  Demands readers = demands.lookup(op->getResult(0));
  bool servesAll = !stored.contains(op->getResult(0));
  bool isCheap =
      isLinearView(op) || isUniformPad(op) || isBroadcast(op) || isMask(op);
  bool isReadOnce = readers.size() == 1 && readers.front().second.size() == 1;
  if (!isCheap && !(servesAll && isReadOnce))
    return false;

  for (auto &[id, accesses] : readers) {
    const Group &group = groups[id];
    if (llvm::all_of(accesses,
                     [&](AffineMap map) { return canJoin(op, group, map); }))
      join(op, id, accesses);
    else
      servesAll = false;
  }
  return servesAll;
}

void Grouper::place(Operation *op) {
  if (joinReaders(op))
    return;
  if (isCollective(op))
    startCollective(op);
  else if (needsKernel(op))
    startGroup(op);
  else
    needInMemory(op->getOperands());
}

SmallVector<FusionGroup> Grouper::takeGroups() {
  return llvm::map_to_vector(groups, [](const Group &group) {
    // A view of a stored tensor stays outside, where it tells which part the
    // kernel reads.
    FusionGroup members;
    for (Operation *op : llvm::reverse(group.ops))
      if (!isLinearView(op) ||
          llvm::is_contained(members, op->getOperand(0).getDefiningOp()))
        members.push_back(op);
    return members;
  });
}

SmallVector<FusionGroup> exg::findFusionGroups(GraphOp graph) {
  SmallVector<Operation *> ops;
  graph.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isa<KernelOp>(op) || needsKernel(op) ? WalkResult::skip()
                                                : WalkResult::advance();
  });
  Grouper grouper;
  for (Operation *op : llvm::reverse(ops))
    grouper.place(op);
  return grouper.takeGroups();
}
