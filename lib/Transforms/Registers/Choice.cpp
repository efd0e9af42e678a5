//===- Choice.cpp - What goes into registers ------------------------------===//

#include "Transforms/Registers/Choice.h"

#include "Analysis/Structure.h"
#include "IR/Carries.h"
#include "Transforms/Registers/Unrolling.h"
#include "Transforms/SliceOrReshape.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::exg;

RegisterLimits::RegisterLimits(const TargetDescription &target,
                               uint64_t asked) {
  // Enough for a product of 16x16 matrices, or of 6x6 ones without vectors.
  constexpr int64_t kStepsForSpeed = 256, kStepsForSize = 4;
  constexpr int64_t kMostSteps = 1 << 12;
  steps = asked == UINT64_MAX
              ? (target.optimizesSize ? kStepsForSize : kStepsForSpeed)
              : std::min<uint64_t>(asked, kMostSteps);
  steps = target.isGpu ? 0 : steps;
  lanes = Packing(target).getLanes();
}

bool RegisterLimits::isSmall(Type type) const {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getNumElements() == 0)
    return false;
  if (tensor.getNumElements() <= steps)
    return true;
  int64_t width = tensor.getRank() == 0 ? 1 : tensor.getShape().back();
  return width >= Packing::kMinLanes &&
         (width == lanes || width == lanes / 2) &&
         tensor.getNumElements() / width <= getMostRows();
}

bool RegisterLimits::isMedium(Type type) const {
  constexpr int64_t kTinyElements = 16;
  return isSmall(type) &&
         cast<ShapedType>(type).getNumElements() > kTinyElements;
}

std::optional<int64_t> RegisterLimits::findSteps(Operation *op,
                                                 const Packing &packing) const {
  if (!canUnroll(op) || !llvm::all_of(op->getResultTypes(),
                                      [&](Type type) { return isSmall(type); }))
    return std::nullopt;
  if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
    uint64_t points = 1;
    for (uint64_t extent : generic.getStaticLoopRanges())
      points = llvm::SaturatingMultiply(points, extent);
    // A kernel is better at reading much of a large tensor.
    bool readsLarge = llvm::any_of(op->getOperandTypes(), [&](Type type) {
      return isa<TensorType>(type) && !isSmall(type);
    });
    if (points == 0 ||
        points > static_cast<uint64_t>(steps) * (readsLarge ? 1 : lanes))
      return std::nullopt;
  }
  int64_t own = countSteps(op, packing);
  return own <= steps ? std::optional(own) : std::nullopt;
}

void exg::visitRepeated(Region &region, bool isRepeated,
                        function_ref<void(Operation *, bool)> visit) {
  for (Operation &op : region.getOps()) {
    visit(&op, isRepeated || isLoop(&op));
    if (isLoop(&op) || isa<IfOp>(op))
      for (Region &nested : op.getRegions())
        visitRepeated(nested, isRepeated || isLoop(&op), visit);
  }
}

namespace {
class Chooser {
public:
  Chooser(const Packing &packing, const RegisterLimits &limits)
      : packing(packing), limits(limits) {}

  void add(Operation *op);
  RegisterChoice finish();

private:
  void addChannels(Operation *op);
  /// Returns the medium results of `op`, and such operands as a loop makes
  /// anew.
  SmallVector<Value> getMediumTensors(Operation *op) const;
  const Packing &packing;
  const RegisterLimits &limits;
  llvm::EquivalenceClasses<Value> classes;
  /// The tensors of the ops so far, and those that are in memory for certain.
  DenseSet<Value> repeated;
  SmallVector<Value> stored;
  SmallVector<Operation *> candidates, structures;
};
} // namespace

SmallVector<Value> Chooser::getMediumTensors(Operation *op) const {
  SmallVector<Value> tensors;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (limits.isMedium(value.getType()) && repeated.contains(value))
      tensors.push_back(value);
  return tensors;
}

void Chooser::addChannels(Operation *op) {
  structures.push_back(op);
  for (const Channel &channel : getChannels(op)) {
    Value result = channel.targets.back();
    if (!limits.isSmall(result.getType()))
      continue;
    for (Value argument : ArrayRef(channel.targets).drop_back()) {
      repeated.insert(argument);
      classes.unionSets(result, argument);
    }
    for (OpOperand *source : channel.sources) {
      bool isInside =
          op->isAncestor(source->get().getParentRegion()->getParentOp());
      if (isInside || (limits.isMedium(result.getType()) &&
                       repeated.contains(source->get())))
        classes.unionSets(result, source->get());
    }
  }
}

void Chooser::add(Operation *op) {
  repeated.insert_range(op->getResults());
  if (isLoop(op) || isa<IfOp>(op))
    return addChannels(op);
  SmallVector<Value> tensors = getMediumTensors(op);
  if (limits.findSteps(op, packing)) {
    candidates.push_back(op);
    for (Value tensor : tensors)
      classes.unionSets(tensors.front(), tensor);
    return;
  }
  if (isSliceOrReshape(op) || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<tensor::EmptyOp, tensor::ExtractOp, tensor::FromElementsOp>(op))
    return;
  llvm::append_range(stored, op->getResults());
  // An insertion takes plain stores.
  if (!isa<tensor::InsertSliceOp>(op))
    llvm::append_range(stored, tensors);
}

RegisterChoice Chooser::finish() {
  DenseSet<Value> inMemory;
  for (Value tensor : stored)
    inMemory.insert(classes.getOrInsertLeaderValue(tensor));
  auto isStored = [&](Value tensor) {
    return inMemory.contains(classes.getOrInsertLeaderValue(tensor));
  };
  RegisterChoice choice;
  for (Operation *op : candidates)
    if (llvm::none_of(getMediumTensors(op), isStored))
      choice.unrolled.push_back(op);
  for (Operation *op : structures) {
    llvm::BitVector selected(op->getNumResults());
    for (OpResult result : op->getResults())
      selected[result.getResultNumber()] =
          limits.isSmall(result.getType()) && !isStored(result);
    if (selected.any())
      choice.held.emplace_back(op, selected);
  }
  return choice;
}

/// Returns about how many more ops there are once `choice` is applied.
static int64_t estimateGrowth(const RegisterChoice &choice,
                              const Packing &packing,
                              const RegisterLimits &limits) {
  // LLVM takes so much longer over a load or store.
  constexpr int64_t kOpsForAccess = 8;
  DenseSet<Operation *> unrolled(llvm::from_range, choice.unrolled);
  auto isInMemory = [&](Operation *op) {
    return op && !op->hasTrait<OpTrait::IsTerminator>() && !isStructured(op) &&
           !unrolled.contains(op);
  };
  int64_t growth = 0;
  DenseSet<Value> accessed;
  for (Operation *op : choice.unrolled) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    if (!generic)
      continue;
    growth += (countSteps(op, packing) - 1) *
              generic.getBody()->getOperations().size();
    for (Value input : generic.getInputs())
      if (isInMemory(input.getDefiningOp()))
        accessed.insert(input);
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), isInMemory))
        accessed.insert(result);
  }
  for (const auto &[op, selected] : choice.held)
    for (unsigned position : selected.set_bits())
      if (Type type = op->getResult(position).getType(); limits.isMedium(type))
        growth += cast<ShapedType>(type).getNumElements();
  for (Value tensor : accessed)
    if (limits.isMedium(tensor.getType()))
      growth +=
          kOpsForAccess * cast<ShapedType>(tensor.getType()).getNumElements();
  return growth;
}

RegisterChoice RegisterChoice::make(Region &region, bool isRepeated,
                                    const Packing &packing,
                                    RegisterLimits limits) {
  // LLVM's time grows faster than the length of a function.
  constexpr int64_t kMostGrowth = 40'000;
  for (;; limits.steps /= 2) {
    Chooser chooser(packing, limits);
    visitRepeated(region, isRepeated, [&](Operation *op, bool isInLoop) {
      if (isInLoop)
        chooser.add(op);
    });
    RegisterChoice choice = chooser.finish();
    if (estimateGrowth(choice, packing, limits) <= kMostGrowth)
      return choice;
  }
}

void RegisterChoice::apply(const Packing &packing) const {
  SmallVector<Source> sources;
  for (const auto &[op, selected] : held)
    llvm::append_range(sources, receivePacks(op, selected, packing));
  for (Operation *op : unrolled)
    unroll(op, packing);
  // These come last, so that they find their tensors in registers.
  for (Source source : llvm::reverse(sources))
    passPacks(source, packing);
}
