//===- Recompute.cpp - Trading time for memory ----------------------------===//
//
// A tensor that is live at the peak, but not used there, can be dropped and
// computed again for its next reader:
//
//   a = f(x); g(a); <peak>; h(a)    =>    a = f(x); g(a); <peak>; h(f(x))
//
// Its *recipe* is the kernels to repeat, back to tensors that are live anyway.
// What a recipe needs and cannot repeat is kept instead, and counts against it.
//
// The choice is greedy, one tensor at a time. It takes the one that frees the
// most bytes for the longest time at the least work. A tensor that is
// recomputed from another can see that one go in turn, which is how checkpoints
// come about.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Plan/Recompute.h"

#include "Analysis/Calls.h"
#include "Analysis/KernelSpace.h"
#include "Analysis/Liveness.h"
#include "Transforms/DeadOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// How a tensor could be had again.
struct Recipe {
  Value tensor;
  /// The first op of its block that needs it after the peak.
  Operation *consumer = nullptr;
  /// The tensors, itself included, whose kernels would run again.
  DenseSet<Value> repeated = {};
  /// What would have to be kept for that, and is not kept now.
  DenseSet<Value> kept = {};
  int64_t savedBytes = 0;
  double work = 1;
};

/// The memory of one function over time.
class Profile {
public:
  Profile(FunctionOpInterface function,
          const DenseMap<StringAttr, int64_t> &calleePeaks);

  int64_t getPeakBytes() const { return peakBytes; }
  Operation *getPeakOp() const { return liveness.getSteps()[peakStep]; }
  /// Returns whether it found something to do. The profile is then out of date.
  bool recomputeBest();

private:
  std::optional<Recipe> findRecipe(const Allocation &allocation) const;
  void addInputs(Recipe &recipe, KernelOp kernel, unsigned depth) const;
  Value rebuild(Value tensor, const Recipe &recipe, OpBuilder &builder,
                IRMapping &clones) const;

  FunctionOpInterface function;
  TensorAliases aliases;
  exg::Liveness liveness;
  SmallVector<Allocation, 0> allocations;
  DenseMap<Value, const Allocation *> allocationOf;
  /// The tensors that are live at the peak, and later.
  DenseSet<Value> survivors;
  int64_t peakBytes = 0, peakStep = 0;
};
} // namespace

Profile::Profile(FunctionOpInterface function,
                 const DenseMap<StringAttr, int64_t> &calleePeaks)
    : function(function), aliases(function), liveness(function),
      allocations(findAllocations(function, aliases)) {
  SmallVector<int64_t, 0> live = liveness.getLiveBytes(allocations);
  for (auto [bytes, op] : llvm::zip_equal(live, liveness.getSteps()))
    bytes += calleePeaks.lookup(getCalleeName(op));
  peakStep = llvm::max_element(live) - live.begin();
  peakBytes = live[peakStep];
  for (const Allocation &allocation : allocations) {
    allocationOf[allocation.value] = &allocation;
    if (llvm::any_of(liveness.getRanges(allocation), [&](LiveRange range) {
          return range.begin <= peakStep && peakStep + 1 < range.end;
        }))
      survivors.insert(allocation.value);
  }
}

/// Returns the kernel that makes `tensor`, if running it again gives nothing
/// else.
static KernelOp findProducer(Value tensor) {
  auto kernel = tensor.getDefiningOp<KernelOp>();
  return kernel && kernel.getNumResults() == 1 ? kernel : nullptr;
}

void Profile::addInputs(Recipe &recipe, KernelOp kernel, unsigned depth) const {
  constexpr unsigned kMaxDepth = 8;
  double work = 1;
  if (std::optional<KernelSpace> space = KernelSpace::get(kernel))
    for (int64_t extent : space->extents)
      work *= extent;
  recipe.work += work;
  for (Value input : kernel.getInputs()) {
    Value origin = aliases.getOrigin(input);
    const Allocation *allocation = allocationOf.lookup(origin);
    if (!allocation || survivors.contains(origin) ||
        recipe.repeated.contains(origin))
      continue;
    if (KernelOp producer = findProducer(origin);
        producer && depth < kMaxDepth) {
      recipe.repeated.insert(origin);
      addInputs(recipe, producer, depth + 1);
    } else if (recipe.kept.insert(origin).second) {
      recipe.savedBytes -= allocation->bytes;
    }
  }
}

std::optional<Recipe> Profile::findRecipe(const Allocation &allocation) const {
  KernelOp kernel = findProducer(allocation.value);
  if (!kernel || !survivors.contains(allocation.value))
    return std::nullopt;
  Block *block = kernel->getBlock();
  Operation *peak = block->findAncestorOpInBlock(*getPeakOp());
  Recipe recipe = {allocation.value};
  for (Operation *access : allocation.accesses) {
    Operation *op = block->findAncestorOpInBlock(*access);
    // An update before the peak leaves another tensor to be kept.
    bool isUpdated =
        llvm::any_of(access->getOpOperands(), [&](OpOperand &operand) {
          return aliases.getOrigin(operand.get()) == allocation.value &&
                 aliases.isOverwritten(operand);
        });
    if (op == peak || (isUpdated && op->isBeforeInBlock(peak)))
      return std::nullopt;
    if (peak->isBeforeInBlock(op) &&
        (!recipe.consumer || op->isBeforeInBlock(recipe.consumer)))
      recipe.consumer = op;
  }
  recipe.savedBytes = allocation.bytes;
  recipe.repeated.insert(allocation.value);
  addInputs(recipe, kernel, 0);
  return recipe.consumer && recipe.savedBytes > 0 ? std::optional(recipe)
                                                  : std::nullopt;
}

Value Profile::rebuild(Value tensor, const Recipe &recipe, OpBuilder &builder,
                       IRMapping &clones) const {
  if (clones.contains(tensor) ||
      !recipe.repeated.contains(aliases.getOrigin(tensor)))
    return clones.lookupOrDefault(tensor);
  // Views are made again for each user, since their operands may come later.
  Operation *op = tensor.getDefiningOp();
  IRMapping operands;
  for (Value operand :
       isa<AfterOp>(op) ? op->getOperands().take_front() : op->getOperands())
    operands.map(operand, rebuild(operand, recipe, builder, clones));
  Value clone = builder.clone(*op, operands)->getResult(0);
  if (isa<KernelOp>(op))
    clones.map(tensor, clone);
  return clone;
}

bool Profile::recomputeBest() {
  std::optional<Recipe> best;
  double bestScore = 0;
  for (const Allocation &allocation : allocations) {
    std::optional<Recipe> recipe = findRecipe(allocation);
    double score =
        recipe ? recipe->savedBytes / recipe->work *
                     (liveness.getSpan(recipe->consumer).begin - peakStep)
               : 0;
    if (score > bestScore)
      std::tie(best, bestScore) = std::pair(std::move(recipe), score);
  }
  if (!best)
    return false;

  OpBuilder builder(best->consumer);
  IRMapping clones;
  rebuild(best->tensor, *best, builder, clones);
  for (OpOperand *use : aliases.getUses(best->tensor)) {
    if (liveness.getSpan(use->getOwner()).begin <
        liveness.getSpan(best->consumer).begin)
      continue;
    builder.setInsertionPoint(use->getOwner());
    use->set(rebuild(use->get(), *best, builder, clones));
  }
  eraseDeadOps(function);
  return true;
}

/// Returns the peak of the most demanding entry point, and lowers it by one
/// tensor if it is above `goal`. Sets `hasChanged` if so.
static int64_t recomputeOnce(ModuleOp module, int64_t goal, bool &hasChanged,
                             int64_t &budget) {
  DenseMap<StringAttr, int64_t> peaks;
  DenseMap<StringAttr, std::unique_ptr<Profile>> profiles;
  StringAttr worst;
  FunctionOrder order(module);
  for (FunctionOpInterface function : order.calleesFirst) {
    if (function.isExternal())
      continue;
    StringAttr name = function.getNameAttr();
    int64_t peak = (profiles[name] = std::make_unique<Profile>(function, peaks))
                       ->getPeakBytes();
    peaks[name] = peak;
    if (function.isPublic() && (!worst || peak > peaks[worst]))
      worst = name;
    function.walk([&](KernelOp) { --budget; });
  }
  int64_t peak = peaks.lookup(worst);
  hasChanged = false;
  for (StringAttr name = worst;
       peak > goal && !hasChanged && profiles.contains(name);) {
    Profile &profile = *profiles[name];
    name = getCalleeName(profile.getPeakOp());
    hasChanged = profile.recomputeBest();
  }
  return peak;
}

bool exg::recompute(ModuleOp module, int64_t bytes) {
  // Each round looks at the whole module. And nothing keeps two tensors from
  // taking turns at the peak for ever.
  constexpr int64_t kMaxKernelVisits = 300'000;
  int64_t budget = kMaxKernelVisits;
  bool hasChanged = false;
  int64_t goal = recomputeOnce(module, INT64_MAX, hasChanged, budget) - bytes;
  int64_t maxRounds = 2 * (kMaxKernelVisits - budget), rounds = 0;
  do
    recomputeOnce(module, goal, hasChanged, budget);
  while (hasChanged && ++rounds < maxRounds && budget > 0);
  return rounds != 0;
}
